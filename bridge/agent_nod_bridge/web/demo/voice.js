// The browser's own speech, and where in a plan it has got to.

const START_TIMEOUT_MS = 2000;
const PACE_WORDS = 5; // over which the voice's pace is judged

/** English voices that run on this machine, the default first. Others send the text away. */
export function localVoices() {
  return (globalThis.speechSynthesis?.getVoices() ?? [])
    .filter((voice) => voice.localService && voice.lang.startsWith("en"))
    .sort((a, b) => b.default - a.default);
}

/**
 * Say a plan's words to the end or until `signal` aborts, and resolve to whether the voice started.
 * At each word that it reports, a head that is behind skips ahead with `play`. One that is
 * ahead waits, since going back would repeat its gestures.
 */
export async function sayAloud(voice, words, { clock, player }, play, signal) {
  const utterance = new SpeechSynthesisUtterance(words.map(({ text }) => text).join(" "));
  Object.assign(utterance, { voice, lang: voice.lang });
  const reached = []; // the time of each word in the plan, and in fact
  let started = false;
  utterance.onboundary = ({ name, charIndex }) => {
    let end = 0;
    const index = words.findIndex(({ text }) => (end += text.length + 1) > charIndex);
    if (name !== "word" || index < 0 || signal.aborted) return;
    const [{ start }, time, now] = [words[index], player.time() ?? 0, performance.now() / 1000];
    if (time < start) play(start);
    clock.limit = clock.read() + (words[index + 1]?.start ?? Infinity) - Math.max(time, start);
    const [planned, then] = reached.at(-PACE_WORDS) ?? reached[0] ?? [start, now];
    if (start > planned)
      clock.speed = Math.min(Math.max((start - planned) / (now - then), 0.3), 1.5);
    reached.push([start, now]);
  };
  await new Promise((resolve) => {
    const silence = () => resolve(speechSynthesis.cancel());
    const timer = setTimeout(() => signal.aborted || silence(), START_TIMEOUT_MS);
    signal.addEventListener("abort", silence);
    utterance.onend = utterance.onerror = () => resolve(clearTimeout(timer));
    utterance.onstart = () => {
      clearTimeout(timer);
      started = true;
      if (!signal.aborted) play(0);
    };
    speechSynthesis.speak(utterance);
  });
  utterance.onboundary = utterance.onstart = null;
  clock.release();
  return started;
}
