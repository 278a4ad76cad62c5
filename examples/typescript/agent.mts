// An agent in TypeScript, which gets its tools over MCP. In this folder, run `npm install`, and then either of:
//
// pytest ../../task_suites/neo --agent "exec:npm run -s agent" --agent-arg MODEL=gpt-6.2-sol
// pytest ../../task_suites/neo --agent "exec:node --import tsx agent.mts" --agent-arg MODEL=gpt-6.2-sol

import { appendFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import OpenAI from "openai";

const mcp = new Client({ name: "example", version: "1" });
await mcp.connect(new StreamableHTTPClientTransport(new URL(process.env.ODYSSEY_MCP_URL!)));
const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
  type: "function" as const, name, description, parameters: inputSchema, strict: false,
}));

const openai = new OpenAI();
const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: await text(process.stdin) }];
const request = { model: process.env.MODEL ?? "gpt-6.2-sol", tools, input };
for (let turn = 0; turn < 200; turn++) {
  const response = await openai.responses.create(request);
  appendFileSync(process.env.ODYSSEY_USAGE_FILE!, JSON.stringify({ request, response }) + "\n");
  const calls = response.output.filter((item) => item.type === "function_call");
  if (calls.length === 0) {
    console.log(response.output_text);
    break;
  }
  input.push(...(response.output as OpenAI.Responses.ResponseInput));
  for (const call of calls) {
    const result = await mcp.callTool({ name: call.name, arguments: JSON.parse(call.arguments) });
    const [first] = result.content as { text: string }[];
    input.push({ type: "function_call_output", call_id: call.call_id, output: first.text });
  }
}
await mcp.close();
