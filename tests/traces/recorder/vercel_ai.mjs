// Runs one situation of situations.py on the Vercel AI SDK.
import { openai } from "@ai-sdk/openai";
import { LegacyOpenTelemetry, OpenTelemetry } from "@ai-sdk/otel";
import { trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { Output, generateText, registerTelemetry, streamText, tool } from "ai";
import { z } from "zod";

const [name, schema, modelName, instructions, prompt, result, checking, titling] =
  process.argv.slice(1);
const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME }),
  spanProcessors: [new SimpleSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
registerTelemetry(schema === "legacy" ? new LegacyOpenTelemetry() : new OpenTelemetry());

const model = openai.chat(modelName);
const ask = (settings) => generateText({ model, instructions, prompt, ...settings });
const inputSchema = z.object({ loan: z.string() });
const tools = (settings) => ({
  renew_loan: tool({ inputSchema, execute: async () => result, ...settings }),
});
const inASpan = (work) =>
  trace.getTracer("app").startActiveSpan("answer", (span) => work().finally(() => span.end()));
const afterAnswer = (sideCall) =>
  inASpan(async () => generateText({ model, ...sideCall((await ask()).text) }));
const hosted = (tools) => ask({ model: openai.responses(modelName), tools });

const situations = {
  "output-guardrail": () => afterAnswer((text) => ({ instructions: checking, prompt: text })),
  "input-guardrail": () => inASpan(() => ask({ instructions: checking }).then(() => ask())),
  title: () => afterAnswer((text) => ({ prompt: `${titling}\n${text}` })),
  pause: () => ask({ tools: tools({ needsApproval: true }) }),
  "direct-tool": () => ask({ tools: tools() }),
  structured: () => ask({ output: Output.object({ schema: z.object({ desk: z.string() }) }) }),
  "broken-stream": () => streamText({ model, instructions, prompt, onError() {} }).consumeStream(),
  "left-midway": async () => {
    const caller = new AbortController();
    const stream = streamText({ model, instructions, prompt, abortSignal: caller.signal });
    for await (const _ of stream.textStream) caller.abort();
  },
  "hosted-search": () => hosted({ web_search: openai.tools.webSearch({}) }),
  "hosted-mcp": () =>
    hosted({ mcp: openai.tools.mcp({ serverLabel: "loans", serverUrl: "https://example.org" }) }),
};
await (situations[name] ?? ask)();
await provider.shutdown();
