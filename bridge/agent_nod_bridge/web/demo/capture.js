// Runs on the audio thread, and hands the microphone's samples to the page ten times a second.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    #samples = [];

    process([[channel = []]]) {
      if (this.#samples.push(...channel) >= sampleRate / 10) {
        this.port.postMessage(Float32Array.from(this.#samples.splice(0)));
      }
      return true;
    }
  },
);
