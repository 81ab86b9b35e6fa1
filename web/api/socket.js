// All subscriptions share one WebSocket (graphql-transport-ws), which reconnects by itself.

/** @import { Operation } from "./graphql.js" */
import { Store } from "../lib/store.js";
import { signInNeeded } from "./client.js";

const HEARTBEAT = 10_000;
const MAX_BACKOFF = 4000;
const AUTH_CLOSE_CODES = [4401, 4403];

/**
 * @template Result, Variables
 * @typedef {object} Subscription
 * @property {Operation<Result, Variables>} query
 * @property {() => NoInfer<Variables>} variables It is called at each reconnection, so that a subscription can resume.
 * @property {(data: NoInfer<Result>) => void} next
 * @property {(reason: string) => void} ended It is called when the server ends the subscription, but not when the socket is lost.
 */

/** @type {Store<"connecting" | "live" | "lost">} */
export const socketState = new Store(/** @type {"connecting" | "live" | "lost"} */ ("connecting"));

/** Each has types of its own, which `subscribe` has checked. @type {Map<string, Subscription<any, any>>} */
const subscriptions = new Map();
/** @type {WebSocket | undefined} */
let openSocket;
let lastId = 0;
let failures = 0;

/** @template Result, Variables @param {Subscription<Result, Variables>} subscription @param {AbortSignal} signal */
export function subscribe(subscription, signal) {
  if (signal.aborted) return;
  const id = String(++lastId);
  subscriptions.set(id, subscription);
  start(subscription, id);
  signal.addEventListener("abort", () => {
    if (subscriptions.delete(id)) send(openSocket, { type: "complete", id });
  });
}

export function connect() {
  const address = `${location.origin.replace("http", "ws")}/graphql`;
  const socket = new WebSocket(address, "graphql-transport-ws");
  let alive = true;

  // After sleep or a change of network, a socket can be dead for minutes and not say so.
  const heartbeat = setInterval(() => {
    if (!alive) return disconnected();
    alive = false;
    send(openSocket, { type: "ping" });
  }, HEARTBEAT);

  /** @param {CloseEvent} [event] */
  function disconnected(event) {
    clearInterval(heartbeat);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    openSocket = undefined;
    if (event && AUTH_CLOSE_CODES.includes(event.code)) signInNeeded.set(true);
    if (signInNeeded.value) return;
    socketState.set("lost");
    const wait = Math.min(MAX_BACKOFF, 250 * 2 ** failures++);
    setTimeout(connect, wait * (0.5 + Math.random() / 2));
  }

  socket.onopen = () => send(socket, { type: "connection_init" });
  socket.onclose = disconnected;
  socket.onmessage = (event) => {
    alive = true;
    receive(socket, JSON.parse(event.data));
  };
}

/** @param {WebSocket} socket @param {{type: string, id: string, payload: any}} message */
function receive(socket, { type, id, payload }) {
  const subscription = subscriptions.get(id);
  if (type === "connection_ack") {
    openSocket = socket;
    failures = 0;
    subscriptions.forEach(start);
    socketState.set("live");
  } else if (type === "ping") {
    send(socket, { type: "pong" });
  } else if (type === "next" && !payload.errors) {
    subscription?.next(payload.data);
  } else if (subscription) {
    subscriptions.delete(id);
    if (type === "next") send(socket, { type: "complete", id });
    subscription.ended((payload?.errors ?? payload)?.[0]?.message ?? "Live updates stopped.");
  }
}

/** @template Result, Variables @param {Subscription<Result, Variables>} subscription @param {string} id */
function start({ query, variables }, id) {
  if (openSocket) send(openSocket, { type: "subscribe", id, payload: { query, variables: variables() } });
}

/**
 * A socket is closing for a while before it says so. The next one starts every subscription again.
 * @param {WebSocket | undefined} socket @param {object} message
 */
function send(socket, message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}
