// Validates the pages' GraphQL operations against schema.graphql, and writes their types for `tsc`.
// An operation is the argument of a `graphql(...)` call. It may interpolate string constants.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { codegen } from "@graphql-codegen/core";
import * as operationsPlugin from "@graphql-codegen/typescript-operations";
import { buildASTSchema, getOperationAST, GraphQLError, Kind, parse, print, validate } from "graphql";
import ts from "typescript";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const OUTPUT = join(ROOT, ".generated/graphql.d.ts");
const CONFIG = {
  scalars: { ID: "string", Date: "string", DateTime: "string", JSON: "unknown" },
  strictScalars: true,
  namingConvention: "keep",
  arrayInputCoercion: false,
};

/** Returns each `graphql(...)` call's place and, if it is constant, the text that the page sends. */
function findCalls() {
  const files = ts.sys.readDirectory(join(ROOT, "web"), [".js"]);
  const program = ts.createProgram(files, { allowJs: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const calls = [];

  function visit(node) {
    if (ts.isCallExpression(node) && node.expression.getText() === "graphql") {
      const file = node.getSourceFile();
      const { line } = file.getLineAndCharacterOfPosition(node.getStart());
      const type = node.arguments[0] && checker.getTypeAtLocation(node.arguments[0]);
      calls.push({ place: `${relative(ROOT, file.fileName)}:${line + 1}`, text: type?.isStringLiteral() ? type.value : null });
    }
    ts.forEachChild(node, visit);
  }
  for (const file of files) visit(program.getSourceFile(file));
  return calls;
}

/** Validates one call, and adds its definitions to `definitions`. Returns the name of its result type. */
function addOperation(text, schema, definitions) {
  if (text === null) throw new GraphQLError("An operation may interpolate only string constants.");
  const document = parse(text);
  const errors = validate(schema, document);
  if (errors.length) throw new GraphQLError(errors.map(({ message }) => message).join("\n  "));
  const operation = getOperationAST(document);
  if (!operation?.name) throw new GraphQLError("A call must hold exactly one operation, with a name.");
  for (const definition of document.definitions) {
    const name = definition.name.value;
    if (definitions.has(name) && print(definitions.get(name)) !== print(definition)) {
      throw new GraphQLError(`Another operation or fragment is named "${name}".`);
    }
    definitions.set(name, definition);
  }
  return operation.name.value + { query: "Query", mutation: "Mutation", subscription: "Subscription" }[operation.operation];
}

const schemaDocument = parse(readFileSync(join(ROOT, "schema.graphql"), "utf8"));
const schema = buildASTSchema(schemaDocument);
const definitions = new Map();
const typeNames = new Map();

for (const { place, text } of findCalls()) {
  try {
    typeNames.set(text, addOperation(text, schema, definitions));
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    console.error(`${place}: ${error.message}`);
    process.exitCode = 1;
  }
}

if (!process.exitCode) {
  const types = await codegen({
    filename: OUTPUT,
    schema: schemaDocument,
    schemaAst: schema,
    documents: [{ document: { kind: Kind.DOCUMENT, definitions: [...definitions.values()] } }],
    skipDocumentsValidation: true,
    config: CONFIG,
    plugins: [{ operations: {} }],
    pluginMap: { operations: operationsPlugin },
  });
  const entries = [...typeNames].map(([text, name]) => `  ${JSON.stringify(text)}: { result: ${name}; variables: ${name}Variables };\n`);
  mkdirSync(dirname(OUTPUT), { recursive: true });
  writeFileSync(OUTPUT, `// Written by scripts/graphql-types.js.\n${types}\nexport interface Operations {\n${entries.join("")}}\n`);
}
