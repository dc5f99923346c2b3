// Reading the packs that packing.py writes.

/** Return a pack's header, with its `arrays` of numbers. */
export async function unpack(element) {
  const packed = new Blob([fromBase64(element.textContent)]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(10) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  for (const [name, sizes] of Object.entries(header.arrays)) {
    const starts = sizes.map((size) => {
      at += size;
      return at - size;
    });
    header.arrays[name] = fromPlanes(bytes, starts, sizes[0]);
  }
  return header;
}

/** Turn gaps into the rising numbers that they lie between, in place. */
export function accumulate(gaps) {
  for (let i = 1; i < gaps.length; i++) gaps[i] += gaps[i - 1];
  return gaps;
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

function fromPlanes(bytes, cursors, length) {
  const numbers = new Uint32Array(length);
  const first = cursors[0];
  for (let i = 0; i < length; i++) {
    let byte = bytes[first + i];
    let number = byte & 127;
    for (let plane = 1; byte > 127; plane++) {
      byte = bytes[cursors[plane]++];
      number |= (byte & 127) << (7 * plane);
    }
    numbers[i] = number;
  }
  return numbers;
}
