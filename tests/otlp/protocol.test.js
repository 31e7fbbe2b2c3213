// Passes our OTLP/JSON through the message classes that OpenTelemetry generates from its .proto
// files. Whatever they do not know, or read as another value, is missing when it comes back.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";
import test from "node:test";

const require = createRequire(import.meta.url);
const { collector } = require("@opentelemetry/otlp-transformer/build/src/generated/root.js")
  .opentelemetry.proto;
const conventions = Object.entries(require("@opentelemetry/semantic-conventions/incubating"));

const Traces = collector.trace.v1.ExportTraceServiceRequest;
const Metrics = collector.metrics.v1.ExportMetricsServiceRequest;
const ID_DIGITS = { traceId: 32, spanId: 16, parentSpanId: 16 };

function retrysim(...words) {
  return execFileSync(process.env.RETRYSIM, words, { encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** OTLP departs from protobuf's JSON in one way: ids are hex, and not base64. */
function asProtobufJson(line) {
  return JSON.parse(line, (key, value) => {
    if (!Object.hasOwn(ID_DIGITS, key)) return value;
    assert.match(value, new RegExp(`^(?!0+$)[0-9a-f]{${ID_DIGITS[key]}}$`));
    return Buffer.from(value, "hex").toString("base64");
  });
}

function checkRequest(Request, line) {
  const written = asProtobufJson(line);
  const message = Request.fromObject(written);
  assert.equal(Request.verify(message), null);
  const decoded = Request.decode(Request.encode(message).finish());
  assert.deepEqual(Request.toObject(decoded, { longs: String, bytes: String }), written);
}

function namesFrom(prefix) {
  return new Set(conventions.filter(([name]) => name.startsWith(prefix)).map(([, text]) => text));
}

function checkAttributeNames(line) {
  const keys = namesFrom("ATTR_");
  const operations = namesFrom("GEN_AI_OPERATION_NAME_VALUE_");
  JSON.parse(line, (field, value) => {
    if (field !== "attributes") return value;
    assert.equal(new Set(value.map(({ key }) => key)).size, value.length);
    for (const { key, value: { stringValue } } of value) {
      assert.ok(key.startsWith("retrysim.") || keys.has(key), `${key} is in no convention`);
      if (key === "gen_ai.operation.name") assert.ok(operations.has(stringValue), stringValue);
    }
    return value;
  });
}

const builtIns = JSON.parse(retrysim("list", "scenarios", "--format", "json")).scenarios;
assert.notEqual(builtIns.length, 0);

for (const words of [["edges.json"], ...builtIns.map(({ name }) => [name, "-p", "recommended"])]) {
  test(`the traces and metrics of ${words[0]} are valid OTLP`, () => {
    const lines = (flag) => retrysim("run", ...words, flag, "-").trimEnd().split("\n");
    for (const line of lines("--otlp")) {
      checkRequest(Traces, line);
      checkAttributeNames(line);
    }
    for (const line of lines("--otlp-metrics")) checkRequest(Metrics, line);
  });
}

test("the check notices what a collector would drop or refuse", () => {
  const line = retrysim("run", "transient-503", "--otlp", "-");
  checkRequest(Traces, line);
  for (const [right, wrong] of [
    ['"startTimeUnixNano"', '"startTime"'],
    ['"kind":3', '"kind":"client"'],
    ['"intValue":"503"', '"intValue":"many"'],
    ['"spanId":"', '"spanId":"00'],
  ]) {
    assert.throws(() => checkRequest(Traces, line.replace(right, wrong)), undefined, wrong);
  }
  assert.throws(() => checkAttributeNames(line.replace("resend_count", "retry_count")));
});
