// Usage: node node_client.js LIBRARY GET|POST [TIMEOUT_MS]
// Makes one call with the settings that the library's preset names, and exits 7 if it fails.
import { once } from "node:events";
import { createServer } from "node:http";

const [library, method, timeoutText] = process.argv.slice(2);
const timeout = timeoutText === undefined ? undefined : Number(timeoutText);
const base = process.env.RETRYSIM_URL;
const url = `${base}/charges`;
const body = method === "POST" ? { amount: 4999 } : undefined;

async function modelSdk(name) {
  const { default: Client } = await import(name);
  const client = new Client({ apiKey: "dummy", baseURL: base, timeout });
  return () => (body ? client.post("/charges", { body }) : client.get("/charges"));
}

const libraries = {
  "openai-node": () => modelSdk("openai"),
  "anthropic-node": () => modelSdk("@anthropic-ai/sdk"),

  async "stripe-node"() {
    const { default: Stripe } = await import("stripe");
    const { hostname: host, port } = new URL(base);
    const stripe = new Stripe("dummy", { host, port, protocol: "http", timeout, telemetry: false });
    return () => (body ? stripe.charges.create(body) : stripe.charges.retrieve("ch_1"));
  },

  async got() {
    const { default: got } = await import("got");
    return () => got(url, { method, json: body, timeout: { request: timeout } });
  },

  async "axios-retry"() {
    const { default: axios } = await import("axios");
    const { default: axiosRetry, exponentialDelay } = await import("axios-retry");
    const client = axios.create({ proxy: false, timeout });
    axiosRetry(client, { retryDelay: exponentialDelay });
    return () => client.request({ url, method, data: body });
  },

  async cockatiel() {
    const { circuitBreaker, ConsecutiveBreaker, ExponentialBackoff, handleAll, retry, wrap } =
      await import("cockatiel");
    const policy = wrap(
      retry(handleAll, { maxAttempts: 3, backoff: new ExponentialBackoff() }),
      circuitBreaker(handleAll, { halfOpenAfter: 10_000, breaker: new ConsecutiveBreaker(5) }),
    );
    return () => policy.execute(async () => {
      const signal = timeout && AbortSignal.timeout(timeout);
      const response = await fetch(url, { method, body: JSON.stringify(body), signal });
      await response.text();
      if (!response.ok) throw new Error(`status ${response.status}`);
    });
  },
};

// Node loads fetch on first use, which would eat into a timeout that is already running.
async function warmUp() {
  const server = createServer((request, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  await (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
  server.close();
}

const call = await libraries[library]();
await warmUp();
try {
  await call();
  process.exit(0);
} catch (error) {
  console.error(error.message);
  process.exit(7);
}
