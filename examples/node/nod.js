// A client written from docs/protocol.md alone. It streams a sentence to the service as a language
// model would, then plays the angles that come back as events, one line a frame.
//
//   node nod.js [TEXT] [REQUESTS_ENDPOINT] [EVENTS_ENDPOINT]

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { decode, encode } from "@msgpack/msgpack";
import { Dealer, Subscriber } from "zeromq";

const [
  text = "Yes, that is a really good idea. No, it won’t take long.",
  requestsEndpoint = "tcp://127.0.0.1:5870",
  eventsEndpoint = "tcp://127.0.0.1:5871",
] = process.argv.slice(2);
const [agent, id] = ["node", randomUUID()];
const patience = { receiveTimeout: 10_000, linger: 0 };
const [requests, events] = [new Dealer(patience), new Subscriber(patience)];

async function request(fields) {
  await requests.send(encode({ v: 1, agent, id, ...fields }));
  const reply = decode((await requests.receive())[0]);
  if (reply.type === "error") throw new Error(reply.message);
}

/** The next event of `type` that is about our utterance, or about none. */
async function nextEvent(type) {
  for (;;) {
    const event = decode((await events.receive())[1]);
    if (event.type === type && (event.id ?? id) === id) return event;
  }
}

async function speak() {
  await request({ type: "speak", text: "", fps: 30, hold: true, final: false });
  for (const chunk of text.match(/.{1,7}/gsu) ?? []) {
    await request({ type: "speak", text: chunk, final: false });
  }
  await request({ type: "speak", final: true });
  await request({ type: "play", at: 0 }); // when your audio starts
}

async function perform() {
  const frames = [];
  for (let final = false; !final;) {
    const plan = await nextEvent("plan");
    const { start, fps, pitch, yaw, roll } = plan.angles;
    frames.push(...pitch.map((_, i) => [start + i / fps, pitch[i], yaw[i], roll[i]]));
    final = plan.final;
  }
  const { at } = await nextEvent("play");
  const zero = performance.now() / 1000 - at;
  for (const frame of frames) {
    await sleep(Math.max(1000 * (zero + frame[0]) - performance.now(), 0));
    turnHead(frame);
  }
}

/** Your engine goes here. Degrees; positive pitch is chin down. */
function turnHead([time, pitch, yaw, roll]) {
  const columns = [time, pitch, yaw, roll].map((value) => value.toFixed(3).padStart(8));
  console.log(...columns, "#".repeat(Math.round(3 * Math.hypot(pitch, yaw))));
}

try {
  requests.connect(requestsEndpoint);
  events.connect(eventsEndpoint);
  events.subscribe(`${agent}/`);
  await nextEvent("welcome"); // from here on, no event is missed
  await speak();
  console.log("    time    pitch      yaw     roll");
  await perform();
} catch (error) {
  console.error(
    error.code === "EAGAIN" ? "no answer; is `agent-nod serve` running?" : error.message,
  );
  process.exitCode = 1;
}
