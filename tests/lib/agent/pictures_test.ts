import assert from "node:assert/strict";
import { PhotonImage } from "@cf-wasm/photon/node";
import { imageMeta } from "image-meta";
import { withFittedPictures } from "../../../lib/agent/pictures.ts";
import { startModel } from "../../support/model_server.ts";
import { PICTURE, png } from "../../support/picture.ts";
import { sandbox } from "../../support/sandbox.ts";

const fit = (bytes, mediaType = "image/png", pictures) =>
  withFittedPictures({ role: "user", content: "See.", images: [{ mediaType, data: bytes.toBase64() }] }, {
    facts: { pictures },
  });

Deno.test("the installed command scales a picture that is too long, and one that is too heavy", async () => {
  using model = startModel([{ calls: [["Read", { file_path: "page.png" }]] }]);
  using box = sandbox({ "page.png": png(40, 9000), "noise.png": png(1400, 1400, { noise: true }) }).use(model);
  assert.equal((await box.run("--image", "noise.png", "Look.")).result.error, undefined);
  const sent = model.requests[1].raw.match(/(?<=base64,)[^"]+/g).map((data) => imageMeta(Uint8Array.fromBase64(data)));
  assert.deepEqual(sent.map(({ type, width, height }) => [type, width, height]), [["jpg", 1400, 1400], [
    "png",
    9,
    2000,
  ]]);
  assert.match(model.results()[0], /\[A picture of 40x9000 is shown at 9x2000\.\]$/);
});

Deno.test("a picture within the limits keeps its bytes, under its true type", async () => {
  assert.deepEqual(await fit(png(2, 2), "image/jpeg"), { role: "user", content: "See.", images: [PICTURE] });
});

Deno.test("a photograph that was taken sideways is upright once it is scaled", async () => {
  const pixels = Uint8Array.from({ length: 80 * 40 * 4 }, (_, i) => i % 4 === 3 || (i >> 2) % 80 < 40 ? 255 : 0);
  const jpeg = new PhotonImage(pixels, 80, 40).get_bytes_jpeg(90);
  // Orientation 6: the stored picture's left side, which is white, is the top.
  const exif = Uint8Array.fromHex(
    "ffe1002245786966" + "00004d4d002a00000008" + "0001011200030000000100060000" + "00000000",
  );
  const { images } = await fit(Uint8Array.of(...jpeg.slice(0, 2), ...exif, ...jpeg.slice(2)), "image/jpeg", {
    pixels: 40,
    bytes: 1e6,
  });
  const scaled = PhotonImage.new_from_byteslice(Uint8Array.fromBase64(images[0].data)), raw = scaled.get_raw_pixels();
  const isWhite = (y) => raw[(y * 20 + 10) * 4] > 128;
  assert.deepEqual([scaled.get_width(), scaled.get_height(), isWhite(5), isWhite(35)], [20, 40, true, false]);
});

Deno.test("a picture that claims an absurd size, or is cut short, is left out with a note", async () => {
  const huge = png(2, 2);
  new DataView(huge.buffer).setUint32(16, 1e9);
  assert.match((await fit(huge)).content, /1000000000x2, over the limit of 120 megapixels/);
  assert.deepEqual(await fit(png(3000, 10).slice(0, 50)), {
    role: "user",
    content: "See.\n\n[Left out: a picture of 3000x10, which could not be decoded.]",
    images: undefined,
  });
});
