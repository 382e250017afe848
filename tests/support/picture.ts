import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";

/** A grey PNG. With `noise` it hardly compresses. */
export function png(width, height, { noise = false } = {}) {
  const int = (n) => Buffer.from([n >>> 24, n >>> 16, n >>> 8, n]);
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([int(data.length), body, int(crc32(body))]);
  };
  const row = width * (noise ? 3 : 1) + 1, pixels = Buffer.alloc(row * height);
  for (let i = 0, seed = 1; noise && i < pixels.length; i++) {
    seed = Math.imul(seed, 1664525) + 1013904223;
    if (i % row) pixels[i] = seed >>> 24;
  }
  return new Uint8Array(Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([int(width), int(height), Buffer.from([8, noise ? 2 : 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(pixels)),
    chunk("IEND", Buffer.alloc(0)),
  ]));
}

export const PICTURE = { mediaType: "image/png", data: png(2, 2).toBase64() };
