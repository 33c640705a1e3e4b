// Runs a server's module, moves it from its own port to a free one on loopback, and prints that.
// It ends when its standard input does.
import { Server } from "node:net";
import { pathToFileURL } from "node:url";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    process.stdout.write(`http://127.0.0.1:${this.address().port}/mcp\n`);
  });
};
console.log = console.error = () => {};
process.stdin.on("end", () => process.exit()).resume();
process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1]));
