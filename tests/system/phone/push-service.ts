// A stand-in for a browser's push service, written from RFC 8291 and 8292 so that it shares no code with the sender.
import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import type { Computer } from "../../support/namespaces.ts";
import type { ScratchCa } from "../../support/scratch-ca.ts";

const fromBase64 = (text: string) => Buffer.from(text, "base64url");

export class PushService {
  readonly origin: string;
  /** Every request's path, and the clear text of those that were taken. */
  readonly asked: string[] = [];
  readonly taken: { to: string; text: string; signedBy: string }[] = [];
  /** The statuses of the next answers. After them it takes each push. */
  readonly answers: number[] = [];
  readonly #browsersKey = createECDH("prime256v1");
  readonly #secret = randomBytes(16);

  constructor(origin: string) {
    this.origin = origin;
    this.#browsersKey.generateKeys();
  }

  static async on(computer: Computer, ca: ScratchCa) {
    const service = new PushService(`https://${computer.address}:8443`);
    const { cert, key } = ca.issue(computer.address);
    const take = async (request: IncomingMessage, response: ServerResponse) => {
      const body = await buffer(request);
      const status = service.answers.shift() ?? 201;
      service.asked.push(request.url!);
      if (status === 201 && request.headers["content-encoding"] === "aes128gcm" && request.headers.ttl)
        service.taken.push({
          to: request.url!.slice(1),
          text: service.#decrypt(body),
          signedBy: service.#signerOf(request.headers.authorization!),
        });
      response.writeHead(status, { location: "/elsewhere", connection: "close" }).end();
    };
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (...both) => void take(...both));
    (await computer.listen(8443, computer.address)).on("connection", (socket) => server.emit("connection", socket));
    return service;
  }

  /** What a browser would hand the page. */
  subscription(name: string) {
    return {
      endpoint: `${this.origin}/${name}`,
      keys: { p256dh: [...this.#browsersKey.getPublicKey()], auth: [...this.#secret] },
    };
  }

  #decrypt(body: Buffer) {
    const [salt, end] = [body.subarray(0, 16), 21 + body[20]!];
    const sendersKey = body.subarray(21, end);
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), this.#browsersKey.getPublicKey(), sendersKey]);
    const material = Buffer.from(
      hkdfSync("sha256", this.#browsersKey.computeSecret(sendersKey), this.#secret, info, 32),
    );
    const derive = (what: string, length: number) =>
      Buffer.from(hkdfSync("sha256", material, salt, `Content-Encoding: ${what}\0`, length));
    const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    cipher.setAuthTag(body.subarray(-16));
    const padded = Buffer.concat([cipher.update(body.subarray(end, -16)), cipher.final()]);
    return padded.subarray(0, padded.lastIndexOf(2)).toString();
  }

  #signerOf(authorization: string) {
    const [, signed, signature, signer] = /^vapid t=([\w-]+\.[\w-]+)\.([\w-]+), ?k=([\w-]+)$/.exec(authorization)!;
    const [x, y] = [1, 33].map((at) => fromBase64(signer!).toString("base64url", at, at + 32));
    const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
    const { aud, exp } = JSON.parse(fromBase64(signed!.split(".")[1]!).toString());
    const isSigned = verify("sha256", Buffer.from(signed!), { key, dsaEncoding: "ieee-p1363" }, fromBase64(signature!));
    return isSigned && aud === this.origin && exp * 1000 > Date.now() ? signer! : "nobody";
  }
}
