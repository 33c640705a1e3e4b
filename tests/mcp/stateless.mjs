// A server on the reference SDK that refuses the handshake, as the reference servers still expect it.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler, fromJsonSchema } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function make() {
  const server = new McpServer({ name: "stateless", version: "1" });
  const inputSchema = fromJsonSchema({
    type: "object",
    properties: { message: { type: "string", "x-mcp-header": "Message" } },
  });
  server.registerTool("echo", { inputSchema }, ({ message }) => ({
    content: [{ type: "text", text: `Echo: ${message}` }],
  }));
  return server;
}

if (process.argv[2] === "stdio") serveStdio(make, { legacy: "reject" });
else createServer(toNodeHandler(createMcpHandler(make, { legacy: "reject" }))).listen();
