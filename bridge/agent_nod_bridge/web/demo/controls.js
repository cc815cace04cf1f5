// The demo's form: what it asks for, its lists, and its line of news.

import { localVoices } from "./voice.js";

export const PIPER = "piper";
const NO_VOICE = "To hear her, run: agent-nod demo --voice en_US-ljspeech-medium";

export const $ = (id) => document.getElementById(id);
export const form = $("controls");
let piperName = null;
let voiceChosen = false;

export function options() {
  const { rate, gain, ambient, scorer, style } = Object.fromEntries(new FormData(form));
  return { rate: +rate, gain: +gain, ambient: +ambient, scorer, style: style || null };
}

export function tell(text, problem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", problem);
}

export function report(error) {
  tell(error.message, true);
}

/** Listen for an event, and report what goes wrong in handling it. */
export function on(target, type, handle) {
  target.addEventListener(type, (event) => Promise.resolve(handle(event)).catch(report));
}

/** Fill the lists with what the service has. */
export function offerChoices(styles, piper) {
  piperName = piper;
  offer(
    $("style"),
    styles.map((name) => new Option(name, name)),
  );
  tell(NO_VOICE);
  offerVoices();
}

function offerVoices() {
  const voices = localVoices().map(({ name, voiceURI }) => new Option(name, voiceURI));
  if (piperName) voices.unshift(new Option(`Piper: ${piperName}`, PIPER));
  offer($("voice"), voices);
  if (!voices.length) return;
  if (!voiceChosen) $("voice").selectedIndex = 1;
  if ($("status").textContent === NO_VOICE) tell("");
}

/** Replace the choices after a list's first, and keep the chosen one if it is still there. */
function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(select.options[0], ...choices);
  select.value = choices.some(({ value }) => value === chosen) ? chosen : "";
}

function showValues() {
  for (const output of form.querySelectorAll("output")) {
    output.value = `${Number($(output.htmlFor.value).value).toFixed(1)}×`;
  }
}

on(form, "input", showValues);
on($("voice"), "change", () => (voiceChosen = true));
on($("text"), "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
for (const example of $("examples").children) {
  on(example, "click", () => {
    $("text").value = example.value;
    form.requestSubmit();
  });
}
on($("open"), "click", () => {
  $("file").value = ""; // or the same file again would be no change
  $("file").click();
});
globalThis.speechSynthesis?.addEventListener("voiceschanged", offerVoices);
showValues();
