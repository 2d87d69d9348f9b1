// The recording page. The server holds all that lasts, so a reload starts where the speaker stopped.
import { openMicrophone } from "./microphone.js";

// The click of the key that starts a take must not be a part of it.
const LEAD_IN_SECONDS = 0.25;
const METER_FALL_DB_A_SECOND = 30;
const STATUS = { starting: "Get ready…", recording: "Recording. Speak now.", saving: "Saving…" };
const KEYS = { " ": "record", p: "play", r: "retake", arrowleft: "previous", arrowright: "next" };

const element = (id) => document.getElementById(id);
const player = new Audio();

let state; // What the server's /state gave.
let microphone = null;
let phase = "idle"; // Or a key of STATUS.
let index = 0; // The sentence that is shown.
let justSaved = null; // The sentence before it, if the page has moved on by itself.
let take = null; // Audio that the server does not have yet.

async function request(path, body) {
  let response;
  try {
    response = await fetch(path, body === undefined ? {} : { method: "PUT", body });
  } catch {
    throw new Error("The recorder is not running. Start `tensorflow-tts record` again.");
  }
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

// Play and Retake act on the shown sentence if it has a take, and else on the one just saved.
function lastTake() {
  return state.prompts[index].recorded ? index : justSaved;
}

function idleStatus() {
  if (state.prompts.every((prompt) => prompt.recorded)) return "Every sentence is recorded.";
  if (state.prompts[index].recorded) return "This sentence is recorded.";
  if (state.seconds >= state.goal_seconds) return "You have enough. Finish, or go on for more.";
  if (justSaved !== null) return "Saved. Here is the next one.";
  return "Press Record, read the sentence, then press Stop.";
}

function draw() {
  const idle = phase === "idle";
  const prompt = state.prompts[index];
  document.body.classList.toggle("recording", phase === "recording");
  element("prompt").textContent = prompt.text;
  element("status").textContent = STATUS[phase] ?? idleStatus();
  element("position").textContent = `Sentence ${index + 1} of ${state.prompts.length}`;
  element("total").textContent = `${clock(state.seconds)} of ${clock(state.goal_seconds)}`;
  element("progress").value = state.seconds / state.goal_seconds;
  const start = prompt.recorded ? "Record again" : "Record";
  element("record").firstChild.textContent = idle ? start : "Stop";
  element("record").disabled = phase === "saving";
  element("play").disabled = element("retake").disabled = !idle || lastTake() === null;
  element("previous").disabled = !idle || index === 0;
  element("next").disabled = !idle || index === state.prompts.length - 1;
  element("finish").disabled = !idle;
  element("resend").hidden = !idle || take === null;
}

function report(problem) {
  element("problem").textContent = problem;
}

function show(sentence) {
  index = sentence;
  justSaved = null;
  player.pause();
}

function nextUnrecorded(from) {
  const open = state.prompts.flatMap((prompt, number) => (prompt.recorded ? [] : [number]));
  return open.find((number) => number >= from) ?? open[0] ?? from;
}

function onSamples(samples) {
  const seconds = samples.length / microphone.context.sampleRate;
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-6);
  const meter = element("level");
  meter.value = Math.max(20 * Math.log10(peak), meter.value - METER_FALL_DB_A_SECOND * seconds);
  if (!["starting", "recording"].includes(phase) || take === null) return;
  take.seconds += seconds;
  if (phase === "recording") {
    take.blocks.push(samples);
    if (take.seconds >= state.max_seconds) act(save);
  } else if (take.seconds >= LEAD_IN_SECONDS) {
    phase = "recording";
    draw();
  }
}

function onLost() {
  microphone = null;
  if (["starting", "recording"].includes(phase)) cancel();
  report("The microphone was disconnected. Plug it in, and record the sentence again.");
  draw();
}

async function start() {
  player.pause();
  take = null;
  phase = "starting";
  draw();
  try {
    await connect();
    // A page that has had no click or key yet is not allowed to run its audio.
    await microphone.context.resume();
  } catch (error) {
    cancel();
    throw error;
  }
  if (phase !== "starting") return;
  take = { index, rate: microphone.context.sampleRate, blocks: [], seconds: 0 };
}

let opening = null;
async function connect() {
  if (microphone) return;
  opening ??= openMicrophone((samples) => microphone && onSamples(samples), onLost);
  try {
    microphone = await opening;
  } finally {
    opening = null;
  }
  element("device").textContent = microphone.name || "Microphone";
}

function cancel() {
  take = null;
  phase = "idle";
}

async function save() {
  phase = "saving";
  draw();
  const prompt = state.prompts[take.index];
  try {
    const saved = await request(`takes/${prompt.id}?rate=${take.rate}`, new Blob(take.blocks));
    prompt.recorded = true;
    state.seconds = saved.seconds;
    if (saved.warnings.length) {
      show(take.index);
      report(["Saved, but a retake would be better. To keep it, press Next.", ...saved.warnings].join("\n"));
    } else {
      show(nextUnrecorded(take.index));
      justSaved = take.index;
    }
    take = null;
  } catch (error) {
    // A take that the server judged is over. One that did not reach the disk can be sent again.
    if (error.status === 400) take = null;
    throw new Error(`Not saved. ${error.message}`);
  } finally {
    phase = "idle";
  }
}

async function openStudio() {
  state = await request("state");
  for (const place of document.querySelectorAll(".folder")) place.textContent = state.folder;
  element("statement").textContent = state.statement;
  element("speaker").textContent = state.speaker;
  element("welcome").hidden = state.speaker !== null;
  element("studio").hidden = element("footer").hidden = state.speaker === null;
  if (state.speaker === null) return;
  // Sentences that were passed over come round again at the end.
  show(nextUnrecorded(Math.max(0, state.prompts.findLastIndex((prompt) => prompt.recorded))));
  draw();
  await connect();
}

const ACTIONS = {
  record: () => ({ idle: start, starting: cancel, recording: save })[phase](),
  retake() {
    show(lastTake());
    return start();
  },
  async play() {
    if (!player.paused) return player.pause();
    player.src = `takes/${state.prompts[lastTake()].id}?${Date.now()}`;
    await player.play().catch((error) => {
      if (error.name !== "AbortError") throw new Error("The take cannot be played. Reload the page.");
    });
  },
  previous: () => show(index - 1),
  next: () => show(index + 1),
  resend: save,
  async finish() {
    if (take !== null && !confirm("The last take is not saved. Finish without it?")) return;
    await request("finish", "");
    cancel();
    player.pause();
    microphone?.close();
    element("summary").textContent = `Thank you. ${clock(state.seconds)} of speech is saved.`;
    element("studio").hidden = element("footer").hidden = true;
    element("finished").hidden = false;
  },
};

async function act(action) {
  // A warning stays while the speaker listens to the take that it is about.
  if (action !== ACTIONS.play) report("");
  try {
    await action();
  } catch (error) {
    report(error.message);
  }
  if (state) draw();
}

for (const [id, action] of Object.entries(ACTIONS)) {
  element(id).addEventListener("click", (event) => {
    // After a mouse click, Space must record and not press the same button again.
    if (event.detail) event.currentTarget.blur();
    act(action);
  });
}

element("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  act(() => request("consent", element("name").value).then(openStudio));
});

addEventListener("keydown", (event) => {
  if (element("studio").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && ["starting", "recording"].includes(phase)) act(cancel);
  const id = KEYS[event.key.toLowerCase()];
  // Someone who moves by Tab presses the focused button with Space.
  if (!id || (event.key === " " && event.target.matches("button:enabled"))) return;
  event.preventDefault();
  if (!event.repeat) element(id).click();
});

addEventListener("beforeunload", (event) => {
  if (take !== null) event.preventDefault();
});

act(openStudio);
