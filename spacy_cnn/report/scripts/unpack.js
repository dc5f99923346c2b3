// Reading the packs that compression.py writes.

/** Return a pack's header, with its `arrays` of numbers. */
export async function unpack(element) {
  const packed = new Blob([fromBase85(element.textContent)]);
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

/** Return the tokens, from each one's place among those that usually follow the one before. */
export function followPredictions({ places, surprises, followers, followerCounts }) {
  const starts = accumulate(followerCounts.slice()).map((end, i) => end - followerCounts[i]);
  const tokens = places;
  for (let i = 0, token = 0, surprise = 0; i < places.length; i++) {
    token = places[i] ? followers[starts[token] + places[i] - 1] : surprises[surprise++];
    tokens[i] = token;
  }
  return tokens;
}

function fromBase85(text) {
  const codes = new TextEncoder().encode(text);
  const bytes = new DataView(new ArrayBuffer(((codes.length - 1) / 5) * 4));
  for (let from = 1, to = 0; from < codes.length; to += 4) {
    let number = 0;
    for (const end = from + 5; from < end; from++) {
      number = (Math.imul(number, 85) + codes[from] - (codes[from] > 60 ? 41 : 40)) | 0;
    }
    bytes.setInt32(to, number);
  }
  return new Uint8Array(bytes.buffer, 0, bytes.byteLength - Number(text[0]));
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
