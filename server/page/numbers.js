// A report's numbers stay as the text that the server wrote, since a double holds only 53 bits.

export function parseExactly(json) {
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  return JSON.parse(json.replace(token, (text) => (text[0] === '"' ? text : `"${text}"`)));
}

/** With commas between thousands, and a dash for what does not exist. */
export function figure(value) {
  if (value === null || value === undefined) return "–";
  const text = String(value).replace(/\.0$/, "");
  return text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** An element of an array, in the fewest digits that identify it as an f32 if it is no wider. */
export function element(value, dtype) {
  const number = Number(value);
  if (!/^(f32|b?f16|f8)/.test(dtype) || !number || !Number.isFinite(number)) return figure(value);
  let digits = 1;
  while (digits < 17 && Math.fround(number.toPrecision(digits)) !== number) digits++;
  return figure(Number(number.toPrecision(digits)));
}

/** For a table or an axis. An integer stays exact. */
export function brief(value, digits = 5) {
  const number = Number(value);
  if (value === null || /^-?\d+$/.test(value) || !Number.isFinite(number)) return figure(value);
  const rounded = Number(number.toPrecision(digits));
  const size = Math.abs(rounded);
  return size && (size < 1e-4 || size >= 1e9) ? rounded.toExponential() : figure(rounded);
}

/** Never 0 or 100 unless it is. */
export function percent(part, whole) {
  const [some, all] = [BigInt(part), BigInt(whole)];
  if (some === 0n || some === all) return some === all ? "100%" : "0%";
  for (let places = 2; ; places++) {
    const scale = 10n ** BigInt(places);
    const scaled = (100n * scale * some) / all;
    const nearest = scaled < 50n * scale ? scaled : 100n * scale - scaled;
    if (nearest >= 10n) return `${scaled / scale}.${String(scaled % scale).padStart(places, "0")}%`;
  }
}

export function counted(count, one, many = `${one}s`) {
  return `${figure(count)} ${String(count) === "1" ? one : many}`;
}

export function bracketed(numbers) {
  return `[${numbers.join(", ")}]`;
}

/** The coordinates of a flat index. */
export function place(index, shape) {
  let rest = BigInt(index);
  const coordinates = [];
  for (const extent of [...shape].reverse().map(BigInt)) {
    coordinates.unshift(rest % extent);
    rest /= extent;
  }
  return bracketed(coordinates);
}

export function duration(milliseconds) {
  if (milliseconds < 1) return `${Math.round(milliseconds * 1000)} µs`;
  if (milliseconds < 999.5) return `${milliseconds.toPrecision(3)} ms`;
  return `${(milliseconds / 1000).toFixed(2)} s`;
}

export function size(bytes) {
  const power = Math.floor(Math.log10(Math.max(bytes, 1)) / 3);
  const unit = ["bytes", "kB", "MB", "GB", "TB"][power];
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${unit}`;
}
