// Files for the examples, made here so that the program need not carry any. Each comes out the
// same every time.

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
}

const normal = (random) => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

function npy(name, shape, values) {
  const header =
    `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape},)}`.padEnd(117) + "\n";
  return new File(
    [Uint8Array.of(0x93), "NUMPY", Uint8Array.of(1, 0, header.length, 0), header, values],
    name,
  );
}

function safetensors(name, tensors) {
  let end = 0;
  const entries = tensors.map(({ key, shape, values }) => [
    key,
    { dtype: "F32", shape, data_offsets: [end, (end += values.byteLength)] },
  ]);
  const header = JSON.stringify(Object.fromEntries(entries));
  const length = BigUint64Array.of(BigInt(header.length));
  return new File([length, header, ...tensors.map(({ values }) => values)], name);
}

/** A million readings in two humps, three of them lost. */
export function readings() {
  const random = randomFrom(1);
  const values = Float32Array.from({ length: 1e6 }, () =>
    random() < 0.68 ? 18 + 3.1 * normal(random) : 29 + 2.2 * normal(random),
  );
  for (const index of [412007, 412008, 730555]) values[index] = NaN;
  return npy("readings.npy", [1000, 1000], values);
}

/** A layer's outputs, and those of a kernel that races at the edge of each tile and misses the last. */
export function outputs() {
  const random = randomFrom(2);
  const shapes = { "attn.out": [64, 256], "attn.scores": [64, 64], "mlp.out": [64, 256] };
  const reference = Object.entries(shapes).map(([key, shape]) => ({
    key,
    shape,
    values: Float32Array.from({ length: shape.reduce((a, b) => a * b) }, () => normal(random)),
  }));
  const isSpoilt = (row, column) =>
    (row >= 48 && column >= 224) || (column < 224 && column % 32 === 31 && random() < column / 400);
  const changes = {
    "attn.out": (value, i) => (isSpoilt(i >> 8, i & 255) ? value + random() / 4 : value),
    "mlp.out": (value, i) => (i % 3 ? value : value * (1 + 2 ** -22)),
  };
  const got = reference.map((tensor) => ({
    ...tensor,
    values: tensor.values.map(changes[tensor.key] ?? ((value) => value)),
  }));
  return { a: safetensors("got.safetensors", got), b: safetensors("ref.safetensors", reference) };
}

const TILE = 48;
const INKS = ["#f4ead5", "#24407a", "#7fa6c9", "#2f7f6f"];

/** A quarter circle in one corner, and a dot in the other. */
function drawTile(context, x, y, [ground, ink, turn]) {
  context.setTransform(1, 0, 0, 1, x + TILE / 2, y + TILE / 2);
  context.rotate((turn * Math.PI) / 2);
  context.fillStyle = INKS[ground];
  context.fillRect(-TILE / 2, -TILE / 2, TILE, TILE);
  context.fillStyle = INKS[ink];
  context.fill(new Path2D("M-24-24h36a36 36 0 0 1-36 36z M15 10a5 5 0 1 0 .01 0z"));
}

async function png(name, width, height, draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  draw(canvas.getContext("2d"));
  return new File([await new Promise((resolve) => canvas.toBlob(resolve))], name);
}

/** A wall of tiles, and the one of them that occurs four times. */
export async function wall() {
  const random = randomFrom(3);
  const below = (count) => Math.floor(count * random());
  const sought = [0, 1, 0];
  const hidingPlaces = ["2,1", "11,2", "6,5", "13,6"];
  function anotherTile() {
    const ground = below(4);
    const tile = [ground, (ground + 1 + below(3)) % 4, below(4)];
    return `${tile}` === `${sought}` ? anotherTile() : tile;
  }
  const drawWall = (context) => {
    for (let row = 0; row < 8; row++)
      for (let column = 0; column < 16; column++) {
        const tile = hidingPlaces.includes(`${column},${row}`) ? sought : anotherTile();
        drawTile(context, column * TILE, row * TILE, tile);
      }
  };
  return {
    sample: await png("tile.png", TILE, TILE, (context) => drawTile(context, 0, 0, sought)),
    image: await png("wall.png", 16 * TILE, 8 * TILE, drawWall),
  };
}
