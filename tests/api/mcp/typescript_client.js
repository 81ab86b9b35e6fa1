// Calls each listed tool through the TypeScript SDK, which checks answers against their schemas.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, calls] = [new URL(process.argv[2]), JSON.parse(process.argv[3])];
const headers = { Authorization: `Bearer ${process.env.LANEWAY_TOKEN}` };
const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));

const answers = {};
for (const { name } of (await client.listTools()).tools) {
  const result = await client.callTool({ name, arguments: calls[name] });
  if (result.isError) throw new Error(result.content[0].text);
  answers[name] = result.structuredContent;
}
await client.close();
console.log(JSON.stringify(answers));
