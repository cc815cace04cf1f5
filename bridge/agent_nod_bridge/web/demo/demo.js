// The demo page. It is an ordinary client of the default agent, so it shows whatever any other
// client makes that agent say, too.

import { NodLink, NodPlayer } from "../agent-nod.js";
import { drawHead } from "./head.js";
import { drawTimeline } from "./timeline.js";
import { localVoices, sayAloud } from "./voice.js";

const BLINK_EVERY = 4.3; // seconds
const BLINK_SECONDS = 0.16;

const $ = (id) => document.getElementById(id);
const form = $("controls");
const drawing = await (await fetch("demo/head.svg")).text();
const head = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
const player = new NodPlayer();
const link = new NodLink(player, { url: location.origin.replace(/^http/, "ws") });

let speaking = new AbortController();
let previewed = null; // the take that the controls would give
let view = { words: [] };
let drawn = ""; // so that a still head costs nothing

function utterance() {
  const { text, rate, gain, scorer, style } = Object.fromEntries(new FormData(form));
  const options = { rate: Number(rate), gain: Number(gain), scorer, style: style || null };
  return { type: "speak", text, explain: true, ...options };
}

async function say() {
  speaking.abort();
  const { signal } = (speaking = new AbortController());
  const id = `demo-${Date.now()}`;
  const play = (at) => link.request({ type: "play", id, at }).catch(report);
  const { words } = await link.request({ ...utterance(), id, hold: true });
  const voice = localVoices().find(({ voiceURI }) => voiceURI === $("voice").value);
  if (signal.aborted) return;
  if (!words.length) return tell("There is nothing to say in that.");
  tell("");
  if (voice && (await sayAloud(voice, words, play, signal))) return;
  if (signal.aborted) return;
  if (voice) tell("That voice did not start, so these are captions only.");
  await play(0);
}

async function interrupt() {
  speaking.abort();
  await link.request({ type: "cancel" });
}

async function preview() {
  for (const output of form.querySelectorAll("output")) {
    output.value = `${Number($(output.htmlFor.value).value).toFixed(1)}×`;
  }
  const silent = new NodPlayer();
  silent.feed(await link.request({ ...utterance(), agent: "demo-preview" }));
  previewed = silent.speech ?? previewed;
}

async function connected() {
  const { styles } = await link.request({ type: "ping" });
  offer(
    $("style"),
    styles.map((name) => new Option(name, name)),
  );
  tell(localVoices().length ? "" : "This browser has no English voice, so she mimes to captions.");
  await preview();
}

function offerVoices() {
  const first = $("voice").length === 1;
  offer(
    $("voice"),
    localVoices().map(({ name, voiceURI }) => new Option(name, voiceURI)),
  );
  if (first && $("voice").length > 1) {
    $("voice").selectedIndex = 1;
    tell("");
  }
}

/** Replace the choices after a list's first, and keep the chosen one if it is still there. */
function offer(select, options) {
  const chosen = select.value;
  select.replaceChildren(select.options[0], ...options);
  select.value = options.some(({ value }) => value === chosen) ? chosen : "";
}

function tell(text, problem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", problem);
}

function report(error) {
  tell(error.message, true);
}

function show(take) {
  const timeline = drawTimeline($("timeline"), take);
  $("caption").replaceChildren();
  const words = take.words.map(({ text }, index) => {
    const span = Object.assign(document.createElement("span"), { textContent: text });
    $("caption").append(span, " ");
    return [span, timeline.words[index]];
  });
  for (const { word } of take.gestures) words[word]?.forEach((each) => each.classList.add("moved"));
  const count = (kind) => {
    const total = take.gestures.filter((gesture) => gesture.kind === kind).length;
    return `${total} ${kind}${total === 1 ? "" : "s"}`;
  };
  $("summary").textContent = `${count("nod")}, ${count("shake")} in ${take.end.toFixed(1)} s`;
  view = { take, words, follow: timeline.follow, width: innerWidth };
}

function light(index) {
  if (index === view.current) return;
  view.words[view.current]?.forEach((each) => each.classList.remove("current"));
  view.words[index]?.forEach((each) => each.classList.add("current"));
  view.current = index;
  if (index >= 0) $("caption").scrollTop = view.words[index][0].offsetTop - 40;
}

/** The mouth opens once for each of a word's vowel groups. */
function mouthOpening({ text, start, end }, time) {
  const syllables = text.match(/[aeiouy]+(?<![^aeiou]e\b)|\d/gi)?.length ?? 1;
  return 0.8 * Math.sin((Math.PI * syllables * (time - start)) / (end - start)) ** 2;
}

function frame() {
  requestAnimationFrame(frame);
  const now = player.clock();
  const time = player.time(now);
  // What was said stays on show until the controls next change.
  if (time !== null && view.take !== player.speech) previewed = player.speech;
  const take = time === null ? previewed : player.speech;
  const stale = take !== view.take || take?.words.length !== view.words.length;
  if (take && (stale || view.width !== innerWidth)) show(take);

  const spoken = time === null ? [] : take.words;
  const index = spoken.findIndex(({ start, end }) => start <= time && time < end);
  light(index);
  view.follow?.(time);
  const blinking = Math.min((now % BLINK_EVERY) / BLINK_SECONDS, 1);
  const mouth = index < 0 ? 0 : mouthOpening(spoken[index], time);
  const look = [player.pose(now), { mouth, blink: Math.sin(Math.PI * blinking) }];
  if (drawn !== JSON.stringify(look)) drawHead(head, ...look);
  drawn = JSON.stringify(look);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  say().catch(report);
});
form.addEventListener("input", () => preview().catch(report));
$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
for (const example of $("examples").children) {
  example.addEventListener("click", () => {
    $("text").value = example.value;
    form.requestSubmit();
  });
}
$("interrupt").addEventListener("click", () => interrupt().catch(report));
addEventListener("keydown", ({ key }) => key === "Escape" && $("interrupt").click());
addEventListener("pagehide", () => speaking.abort());
link.addEventListener("open", () => connected().catch(report));
link.addEventListener("close", () => tell("Waiting for agent-nod to come back…", true));
globalThis.speechSynthesis?.addEventListener("voiceschanged", offerVoices);

$("stage").prepend(head);
tell("Waiting for the service…");
offerVoices();
frame();
