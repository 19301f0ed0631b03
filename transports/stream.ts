import type { Duplex } from "node:stream";
import type { Channel } from "./channel.ts";
import { LIMITS } from "./codec.ts";

const HEADER_BYTES = 4;

/** Carries length-prefixed packets over a byte stream. A child process gets such a stream as its descriptor 3. */
export function streamChannel(stream: Duplex): Channel {
  return {
    listen(listener) {
      let chunks: Buffer[] = [];
      let buffered = 0;
      let needed = HEADER_BYTES;
      stream.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        buffered += chunk.length;
        if (buffered < needed) return;
        let rest = Buffer.concat(chunks);
        for (;;) {
          needed = HEADER_BYTES + (rest.length >= HEADER_BYTES ? rest.readUInt32BE() : 0);
          if (needed > HEADER_BYTES + LIMITS.bytes) return void stream.destroy();
          if (rest.length < needed) break;
          listener.received(rest.subarray(HEADER_BYTES, needed));
          rest = rest.subarray(needed);
        }
        chunks = [rest];
        buffered = rest.length;
      });
      stream.on("error", () => stream.destroy());
      stream.on("end", () => stream.destroy());
      stream.on("close", () => listener.closed());
    },
    send(packet, written) {
      if (!stream.writable) return;
      const header = Buffer.allocUnsafe(HEADER_BYTES);
      header.writeUInt32BE(packet.length);
      stream.cork();
      stream.write(header);
      stream.write(packet, () => written());
      stream.uncork();
    },
    close: () => void stream.end(() => stream.destroy()),
  };
}
