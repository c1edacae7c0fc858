// The server draws mismatches in red, with an amber halo, on gray. Here they take colours that suit
// both light and dark.

import { el } from "../dom.js";

function recolour([red, green, blue], isImage) {
  if (red === green) return [red, green, blue, isImage ? 255 : 0];
  if (green !== 0) return isImage ? [250, 190, 192, 255] : [229, 72, 77, 56];
  const density = (255 - red) / 127; // a darker red stands for more of a dot's elements
  return [229 - 60 * density, 72 - 50 * density, 77 - 40 * density, 255];
}

/** An image keeps its gray, which shows what it is of. */
export async function mismatchCanvas(url, isImage) {
  const image = el("img", { src: url });
  await image.decode();
  const { width, height } = image;
  const canvas = el("canvas", { width, height, role: "img", "aria-label": "Where the two differ" });
  canvas.style.setProperty("--aspect", width / height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  const dots = context.getImageData(0, 0, width, height);
  for (let at = 0; at < dots.data.length; at += 4)
    dots.data.set(recolour(dots.data.subarray(at, at + 3), isImage), at);
  context.putImageData(dots, 0, 0);
  return canvas;
}
