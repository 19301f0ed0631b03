/** Every provider accepts images within these limits, even after base64 encoding. */
const MAX_IMAGE_SIDE = 2000;
const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;
const MAX_SOURCE_IMAGE_BYTES = 100 * 1024 * 1024;

const SIGNATURES = {
  "image/png": /^.PNG/s,
  "image/jpeg": /^ÿØÿ/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

/** A file's own type comes from its name, and providers refuse an image whose bytes say otherwise. */
async function typeOfBytes(file: File): Promise<string | undefined> {
  const head = String.fromCodePoint(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(head))?.[0];
}

/** An image that a provider refuses would stay in the history and fail every later turn, so it is resized now. */
export async function fittedImage(file: File): Promise<Blob> {
  if (file.size > MAX_SOURCE_IMAGE_BYTES) throw new Error("it is larger than 100 MB");
  const image = await createImageBitmap(file).catch(() =>
    Promise.reject(new Error("it is not an image that this browser can read")),
  );
  let scale = Math.min(1, MAX_IMAGE_SIDE / Math.max(image.width, image.height));
  const own = await typeOfBytes(file);
  if (own && scale === 1 && file.size <= MAX_IMAGE_BYTES) return new Blob([await file.arrayBuffer()], { type: own });
  for (let type = own === "image/jpeg" ? own : "image/png"; ; type = "image/jpeg") {
    const canvas = new OffscreenCanvas(
      Math.max(1, Math.round(image.width * scale)),
      Math.max(1, Math.round(image.height * scale)),
    );
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot scale it");
    context.imageSmoothingQuality = "high";
    // JPEG has no transparency, and would turn it black.
    context.fillStyle = type === "image/jpeg" ? "white" : "transparent";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const fitted = await canvas.convertToBlob({ type, quality: 0.88 });
    if (fitted.size <= MAX_IMAGE_BYTES) return fitted;
    if (type === "image/jpeg") scale *= 0.75;
  }
}
