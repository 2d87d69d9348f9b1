// The microphone, without the processing that browsers add for calls. A voice would learn its marks.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const ADVICE = {
  NotAllowedError: "The microphone is blocked. Allow it in the address bar, then try again.",
  NotFoundError: "No microphone was found. Plug one in, then try again.",
  NotReadableError: "The microphone cannot be opened. Close other programs that use it.",
};

// Calls `onSamples` with each Float32Array of mono audio, and `onLost` if the device goes away.
export async function openMicrophone(onSamples, onLost) {
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
  } catch (error) {
    throw new Error(ADVICE[error.name] ?? `The microphone cannot be opened: ${error.message}`);
  }
  const [track] = stream.getAudioTracks();
  // The default rate is the loudspeaker's, which may be lower than the microphone's.
  const context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
  await context.audioWorklet.addModule("capture.js");
  const capture = new AudioWorkletNode(context, "capture", {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  capture.port.onmessage = (event) => onSamples(event.data);
  const source = context.createMediaStreamSource(stream);
  source.connect(capture);

  function close() {
    track.stop();
    context.close();
  }
  track.onended = () => {
    close();
    onLost();
  };
  // The nodes are returned so that they are not collected while they run.
  return { context, name: track.label, close, nodes: [source, capture] };
}
