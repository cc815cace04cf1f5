// The demo page. It is an ordinary client of the default agent, so it shows whatever any other
// client makes that agent say, too.

import { NodLink, NodPlayer } from "../agent-nod.js";
import { Captions } from "./captions.js";
import { Line, fileLine, piperLine } from "./lines.js";
import { Hearing } from "./microphone.js";
import { Recital, isOurs, newId, planPiece } from "./recital.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { localVoices } from "./voice.js";

const PIPER = "piper";
const PREVIEW_AGENT = "demo-preview";

const $ = (id) => document.getElementById(id);
const form = $("controls");
const stage = new Stage(
  await (await fetch("demo/head.svg")).text(),
  $("living"),
  $("alone").lastChild,
);
const { player } = stage;
const [captions, timeline] = [new Captions($("caption")), new Timeline($("timeline"), $("axis"))];
const link = new NodLink({ feed: receive, cancel: () => receive({ type: "cancel", id: null }) });
// Replies come in order, so slow speech has a connection of its own.
const piper = new NodLink(new NodPlayer(), { agent: "demo-voice" });

let piperName = null;
let line = new Line($("text").value); // what the controls would say, or last said
let activity = null; // a Recital or a Hearing
let turn = 0; // counts the visitor's actions, so that a slow one gives way to a later one
let previews = 0;
let echoes = 0; // of our own interruptions, which must not stop what came after them
let resting = null; // the take that is on show between utterances
let shown = {};

function options() {
  const { rate, gain, ambient, scorer, style } = Object.fromEntries(new FormData(form));
  return { rate: +rate, gain: +gain, ambient: +ambient, scorer, style: style || null };
}

const busy = (kind) => activity instanceof kind && !activity.over;

function receive(event) {
  const { type, id } = event;
  if (type === "play" && isOurs(id)) return; // the heads had it already, with less delay
  if (type === "cancel" && !id && event.seq && echoes) return echoes--;
  if (type === "welcome") echoes = 0;
  const before = player.speech;
  stage.feed(event);
  if (type === "state") form.elements.state.value = event.state;
  // Whatever takes the head away silences the voice.
  const stopped = (type === "cancel" || type === "pause") && (!id || id === activity?.id);
  const replaced = player.speech && player.speech !== before && !isOurs(player.speech.id);
  if (replaced || (stopped && (busy(Recital) || type === "cancel"))) activity?.stop();
}

function begin() {
  turn++;
  activity?.stop();
  tell("");
}

async function say() {
  const [text, voice, mine] = [$("text").value, $("voice").value, ++turn];
  const { words } = await link.speak({ text, explain: true, fps: 1, agent: PREVIEW_AGENT });
  if (mine !== turn) return;
  if (!words.length) return tell("There is nothing to say in that.");
  begin();
  await recite(voice === PIPER ? piperLine(text, words, piper) : new Line(text));
}

async function sayFiles(files) {
  const mine = ++turn;
  const recording = await fileLine([...files]);
  if (mine !== turn) return;
  begin();
  if (recording.text === undefined)
    tell("From the sound alone. Add its words as a .txt file for a yes or a no.");
  await recite(recording);
}

async function recite(next) {
  line = next;
  activity = new Recital(link, stage, line, options());
  const voice = localVoices().find(({ voiceURI }) => voiceURI === $("voice").value);
  await activity.run(voice, tell);
}

async function listen() {
  if (busy(Hearing)) return begin();
  interrupt().catch(report);
  const hearing = (activity = new Hearing(link, options()));
  const fail = (error) => {
    hearing.stop();
    report(error);
  };
  tell("Talk, and she nods in your pauses. The sound stays on this machine.");
  await hearing.start(fail).catch(fail);
}

async function interrupt() {
  begin();
  stage.feed({ type: "cancel" });
  echoes++;
  await link.request({ type: "cancel" });
}

function sendState(state = form.elements.state.value || "idle") {
  const { scorer, ...motion } = options();
  return link.request({ type: "state", state, ...motion });
}

/** Plan `line` for the timeline alone, with its audio if that has all been made. */
async function preview() {
  const [mine, id, silent] = [++previews, newId(), new NodPlayer()];
  await new Promise(requestAnimationFrame); // a slider asks more often than this
  if (mine !== previews) return;
  const whole = line.buffers.length === line.pieces;
  const source =
    whole || line.text === undefined
      ? line
      : { text: line.text, seed: line.seed, pieces: 0, buffers: [] };
  const fields = { ...options(), id, agent: PREVIEW_AGENT };
  let index = 0;
  do silent.feed(await planPiece(link, source, index, fields));
  while (++index < source.buffers.length && mine === previews);
  if (index < source.pieces) await link.request({ type: "cancel", id, agent: PREVIEW_AGENT });
  silent.play(id);
  if (mine === previews)
    resting = silent.speech ?? { words: [], gestures: [], end: 0, at: () => player.pose() };
}

async function changed({ target }) {
  for (const output of form.querySelectorAll("output")) {
    output.value = `${Number($(output.htmlFor.value).value).toFixed(1)}×`;
  }
  if (target === $("file") || target === $("compare") || target === $("voice")) return;
  if (!busy(Hearing)) tell("");
  if (target === $("text")) {
    line = new Line(target.value);
    await preview();
  } else if (target.name === "state") {
    const state = target.value;
    heard = false; // so that the microphone's end does not undo this choice
    $("microphone").ariaPressed = false;
    await Promise.all([interrupt(), sendState(state)]);
  } else if (busy(Hearing)) {
    activity.change(options());
  } else {
    await Promise.all([sendState(), busy(Recital) ? activity.change(options()) : preview()]);
  }
}

async function connected() {
  const { styles } = await link.request({ type: "ping" });
  offer(
    $("style"),
    styles.map((name) => new Option(name, name)),
  );
  // Only `agent-nod demo` knows this request; a bare bridge refuses it.
  piperName = (await link.request({ type: "voice" }).catch(() => ({}))).name;
  offerVoices();
  tell(
    $("voice").length > 1 ? "" : "To hear her, run: agent-nod demo --voice en_US-ljspeech-medium",
  );
  await preview();
}

function offerVoices() {
  const [select, choices] = [
    $("voice"),
    localVoices().map(({ name, voiceURI }) => new Option(name, voiceURI)),
  ];
  offer(select, piperName ? [new Option(`Piper: ${piperName}`, PIPER), ...choices] : choices);
  if (!select.dataset.chosen && select.length > 1) {
    select.selectedIndex = 1;
    if ($("status").textContent.startsWith("To hear")) tell("");
  }
}

/** Replace the choices after a list's first, and keep the chosen one if it is still there. */
function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(select.options[0], ...choices);
  select.value = choices.some(({ value }) => value === chosen) ? chosen : "";
}

function tell(text, problem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", problem);
}

function report(error) {
  tell(error.message, true);
}

function show(take, source) {
  const size = `${take.words.length} ${take.gestures.length} ${take.end.toFixed(1)}`;
  if (take === shown.take && size === shown.size) return;
  shown = { take, size };
  captions.show(take);
  timeline.show(take, (time) => source?.loudness(time));
  const count = (kind) => {
    const total = take.gestures.filter((gesture) => gesture.kind === kind).length;
    return `${total} ${kind}${total === 1 ? "" : "s"}`;
  };
  $("summary").textContent = `${count("nod")}, ${count("shake")} in ${take.end.toFixed(1)} s`;
}

/** With no audio to go by, the mouth opens once for each of a word's vowel groups. */
function mimed({ text, start, end }, time) {
  const syllables = text.match(/[aeiouy]+(?<![^aeiou]e\b)|\d/gi)?.length ?? 1;
  return 0.8 * Math.sin((Math.PI * syllables * (time - start)) / (end - start)) ** 2;
}

let [spoken, heard] = [null, false];
function frame() {
  requestAnimationFrame(frame);
  const [time, hearing] = [player.time(), busy(Hearing)];
  // What was said or heard stays on show until the controls next change.
  if (time !== null && spoken !== player.speech) {
    resting = spoken = player.speech;
    form.elements.state.value = "idle"; // as she will be afterwards
  }
  if (hearing) (resting = activity).record(player.pose());
  if (hearing !== heard) {
    $("microphone").ariaPressed = heard = hearing;
    if (hearing || form.elements.state.value === "listening")
      sendState(hearing ? "listening" : "idle").catch(report);
    if (!hearing && $("status").textContent.startsWith("Talk")) tell("");
  }
  const take = time === null ? resting : player.speech;
  const ours = take && isOurs(take.id);
  if (take)
    show(
      take,
      take instanceof Hearing ? take : ours ? (time === null ? line : activity.line) : null,
    );

  const index =
    time === null ? -1 : take.words.findIndex(({ start, end }) => start <= time && time < end);
  captions.light(index);
  timeline.follow(hearing ? take.end : time, index);
  const loudness = time !== null && ours ? activity.line?.loudness(time) : null;
  stage.draw({
    mouth: loudness ?? (index < 0 ? 0 : mimed(take.words[index], time)),
    thinking: time === null && form.elements.state.value === "thinking",
    both: $("compare").checked,
  });
}

/** Listen for an event, and report what goes wrong in handling it. */
function on(target, type, handle) {
  target.addEventListener(type, (event) => Promise.resolve(handle(event)).catch(report));
}

on(form, "submit", (event) => (event.preventDefault(), say()));
on(form, "input", changed);
on($("text"), "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
for (const example of $("examples").children) {
  on(example, "click", () => (($("text").value = example.value), say()));
}
on($("interrupt"), "click", interrupt);
on($("microphone"), "click", listen);
on($("voice"), "change", () => ($("voice").dataset.chosen = "yes"));
on($("open"), "click", () => (($("file").value = ""), $("file").click()));
on($("file"), "change", () => sayFiles($("file").files));
on(
  window,
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
on(window, "drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  return sayFiles(event.dataTransfer.files);
});
on(window, "keydown", ({ key }) => key === "Escape" && interrupt());
on(window, "pagehide", () => activity?.stop());
on(link, "open", connected);
on(link, "close", () => tell("Waiting for agent-nod to come back…", true));
globalThis.speechSynthesis?.addEventListener("voiceschanged", offerVoices);

changed({ target: $("compare") });
tell("Waiting for the service…");
frame();
