// The browser's own speech, and where in a plan it has got to.

const START_TIMEOUT_MS = 2000;

/** English voices that run on this machine, the default first. Others send the text away. */
export function localVoices() {
  return (globalThis.speechSynthesis?.getVoices() ?? [])
    .filter((voice) => voice.localService && voice.lang.startsWith("en"))
    .sort((a, b) => b.default - a.default);
}

/**
 * Say a plan's words until `signal` aborts. Calls `reached` with the plan's time when the voice
 * starts and at each word boundary that it reports. Resolves to whether the voice started.
 */
export function sayAloud(voice, words, reached, signal) {
  const utterance = new SpeechSynthesisUtterance(words.map(({ text }) => text).join(" "));
  Object.assign(utterance, { voice, lang: voice.lang });
  signal.addEventListener("abort", () => speechSynthesis.cancel());
  utterance.onboundary = ({ name, charIndex }) => {
    let end = 0;
    const word = words.find(({ text }) => (end += text.length + 1) > charIndex);
    if (name === "word" && word && !signal.aborted) reached(word.start);
  };
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      if (!signal.aborted) speechSynthesis.cancel();
      resolve(false);
    }, START_TIMEOUT_MS);
    utterance.onerror = () => resolve(false);
    utterance.onstart = () => {
      clearTimeout(timer);
      if (!signal.aborted) reached(0);
      resolve(true);
    };
    speechSynthesis.speak(utterance);
  });
}
