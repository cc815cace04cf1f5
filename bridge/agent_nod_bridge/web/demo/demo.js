// The demo page. It is an ordinary client of the default agent, so it shows whatever any other
// client makes that agent say, too.

import { NodLink, NodPlayer } from "../agent-nod.js";
import { Captions } from "./captions.js";
import { $, PIPER, form, offerChoices, on, options, report, tell } from "./controls.js";
import { Line, fileLine, mimed, piperLine } from "./lines.js";
import { Hearing } from "./microphone.js";
import { Recital, isOurs, newId, planPiece } from "./recital.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { localVoices } from "./voice.js";

const PREVIEW_AGENT = "demo-preview";
const NOTHING = { words: [], gestures: [], end: 0, at: () => ({ pitch: 0, yaw: 0, roll: 0 }) };

const drawing = await (await fetch("demo/head.svg")).text();
const stage = new Stage(drawing, $("living"), $("alone").lastChild);
const { player } = stage;
const [captions, timeline] = [new Captions($("caption")), new Timeline($("timeline"), $("axis"))];
const link = new NodLink({ feed: receive, cancel: () => receive({ type: "cancel", id: null }) });
// Replies come in order, so slow speech has a connection of its own.
const piper = new NodLink(new NodPlayer(), { agent: "demo-voice" });

let line = new Line($("text").value); // what the controls would say, or last said
let activity = null; // a Recital or a Hearing
let turn = 0; // counts the visitor's actions, so that a slow one gives way to a later one
let previews = 0;
let echoes = 0; // of our own interruptions, which must not stop what came after them
let resting = null; // the take that is on show between utterances
let spoken = null;
let shown = {};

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
  if (!recording.text) tell("From the sound alone. For yes and no, add its words as a .txt file.");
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
  const mark = (pressed) => {
    $("microphone").ariaPressed = pressed;
    tell(pressed ? "Talk, and she nods in your pauses. The sound stays on this machine." : "");
    sendState(pressed ? "listening" : "idle").catch(() => {}); // a lost link is reported already
  };
  const hearing = (activity = new Hearing(link, options(), () => mark(false)));
  const fail = (error) => {
    hearing.stop();
    report(error);
  };
  mark(true);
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
  const unfinished = line.text && line.buffers.length < line.pieces;
  const source = unfinished ? Object.assign(new Line(line.text), { seed: line.seed }) : line;
  const fields = { ...options(), id, agent: PREVIEW_AGENT };
  let index = 0;
  do silent.feed(await planPiece(link, source, index, fields));
  while (++index < source.buffers.length && mine === previews);
  if (index < source.pieces) await link.request({ type: "cancel", id, agent: PREVIEW_AGENT });
  silent.play(id);
  if (mine === previews) resting = silent.speech ?? NOTHING;
}

async function changed({ target }) {
  if (target === $("file") || target === $("compare") || target === $("voice")) return;
  if (!busy(Hearing)) tell("");
  if (target === $("text")) {
    line = new Line(target.value);
    await preview();
  } else if (target.name === "state") {
    await Promise.all([interrupt(), sendState(target.value)]);
  } else if (busy(Hearing)) {
    activity.change(options());
  } else {
    await Promise.all([sendState(), busy(Recital) ? activity.change(options()) : preview()]);
  }
}

async function connected() {
  const { styles } = await link.request({ type: "ping" });
  // Only `agent-nod demo` knows this request; a bare bridge refuses it.
  const { name } = await link.request({ type: "voice" }).catch(() => ({}));
  offerChoices(styles, name);
  await preview();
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

function frame() {
  requestAnimationFrame(frame);
  const [time, hearing] = [player.time(), busy(Hearing)];
  // What was said or heard stays on show until the controls next change.
  if (time !== null && spoken !== player.speech) {
    resting = spoken = player.speech;
    form.elements.state.value = "idle"; // as she will be afterwards
  }
  if (hearing) (resting = activity).record(player.pose());
  const take = time === null ? resting : player.speech;
  const audible = isOurs(take?.id) ? (time === null ? line : activity.line) : null;
  if (take) show(take, take instanceof Hearing ? take : audible);

  const isNow = ({ start, end }) => start <= time && time < end;
  const index = time === null ? -1 : take.words.findIndex(isNow);
  captions.light(index);
  timeline.follow(hearing ? take.end : time, index);
  const loudness = time === null ? 0 : audible?.loudness(time);
  stage.draw({
    mouth: loudness ?? (index < 0 ? 0 : mimed(take.words[index], time)),
    thinking: time === null && form.elements.state.value === "thinking",
    both: $("compare").checked,
  });
}

on(form, "submit", (event) => {
  event.preventDefault();
  return say();
});
on(form, "input", changed);
on($("interrupt"), "click", interrupt);
on($("microphone"), "click", listen);
on($("file"), "change", () => sayFiles($("file").files));
on(window, "dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
on(window, "drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  return sayFiles(event.dataTransfer.files);
});
on(window, "keydown", ({ key }) => key === "Escape" && interrupt());
on(window, "pagehide", () => activity?.stop());
on(link, "open", connected);
on(link, "close", () => tell("Waiting for agent-nod to come back…", true));

tell("Waiting for the service…");
frame();
