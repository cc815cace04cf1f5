// What the demo says. A line has its `text`, a `seed` and, if it has audio, so many `pieces` of it.

const MOST_WORDS = 40; // in one piece of Piper's
const PAUSE_SECONDS = 0.25; // after each
const FILE_PIECE_SECONDS = 5;
const FILE_RATE = 44100;
const LARGEST_FILE = 100e6; // bytes

let seed = 0;

export class Line {
  seed = seed++;
  buffers = []; // the pieces that have been made
  #make;

  constructor(text, pieces = 0, make = null) {
    [this.text, this.pieces, this.#make] = [text, pieces, make];
  }

  async piece(index) {
    return (this.buffers[index] ??= await this.#make(index));
  }

  /** From 0 to about 1, or null if there is no audio. */
  loudness(time) {
    for (const buffer of this.buffers) {
      if (time < buffer.duration) {
        const [at, rate] = [Math.max(time, 0), buffer.sampleRate];
        return loudness(buffer.getChannelData(0).subarray(at * rate, (at + 0.04) * rate));
      }
      time -= buffer.duration;
    }
    return this.pieces ? 0 : null;
  }
}

export function loudness(samples) {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / (samples.length || 1);
  return Math.min(Math.max((10 * Math.log10(power) + 42) / 30, 0), 1) ** 1.5;
}

/** With no audio to go by, a word's loudness rises once for each of its vowel groups. */
export function mimed({ text, start, end }, time) {
  const syllables = text.match(/[aeiouy]+(?<![^aeiou]e\b)|\d/gi)?.length ?? 1;
  return 0.8 * Math.sin((Math.PI * syllables * (time - start)) / (end - start)) ** 2;
}

export function monoBuffer(samples, sampleRate, padding = 0) {
  const buffer = new AudioBuffer({ sampleRate, length: samples.length + padding * sampleRate });
  buffer.copyToChannel(samples, 0);
  return buffer;
}

/** Piper says a plan's `words`, which are free of markup, a sentence at a time. */
export function piperLine(text, words, link) {
  const sentences = [];
  for (const word of words) {
    if (!sentences.length || word.sentence_start || sentences.at(-1).length >= MOST_WORDS) {
      sentences.push([]);
    }
    sentences.at(-1).push(word.text);
  }
  return new Line(text, sentences.length, async (index) => {
    const reply = await link.request({ type: "voice", text: sentences[index].join(" ") });
    const bytes = Uint8Array.from(atob(reply.audio), (letter) => letter.charCodeAt());
    const samples = Float32Array.from(new Int16Array(bytes.buffer), (sample) => sample / 32768);
    return monoBuffer(samples, reply.sample_rate, PAUSE_SECONDS);
  });
}

/** A recording, with its words if a .txt file comes with it. */
export async function fileLine(files) {
  const script = files.find(({ name }) => /\.txt$/i.test(name));
  const sound = files.find((file) => file !== script);
  if (!sound) throw new Error("Give an audio file, with or without its words in a .txt file.");
  if (sound.size > LARGEST_FILE) throw new Error(`${sound.name} is over ${LARGEST_FILE / 1e6} MB.`);
  const whole = await new OfflineAudioContext(1, 1, FILE_RATE)
    .decodeAudioData(await sound.arrayBuffer())
    .catch(() => Promise.reject(new Error(`This browser finds no audio in ${sound.name}.`)));
  const size = FILE_PIECE_SECONDS * FILE_RATE;
  return new Line(script && (await readText(script)), Math.ceil(whole.length / size), (index) => {
    const samples = new Float32Array(Math.min(size, whole.length - index * size));
    for (let channel = 0; channel < whole.numberOfChannels; channel++) {
      const part = whole.getChannelData(channel).subarray(index * size, (index + 1) * size);
      part.forEach((sample, at) => (samples[at] += sample / whole.numberOfChannels));
    }
    return monoBuffer(samples, FILE_RATE);
  });
}

async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text; save it as UTF-8.`);
  }
}
