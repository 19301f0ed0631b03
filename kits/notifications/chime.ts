const NOTES_HZ = [660, 880];
const NOTE_GAP_S = 0.11;
const NOTE_LENGTH_S = 0.5;
const QUIET_FOR_MS = 1500;

/** Plays two soft notes. The lock keeps other tabs, and a burst of notifications, from playing them again. */
export async function chime(): Promise<void> {
  const play = async (): Promise<void> => {
    const audio = new AudioContext();
    for (const [index, frequency] of NOTES_HZ.entries()) {
      const start = audio.currentTime + index * NOTE_GAP_S;
      const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
      volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + NOTE_LENGTH_S);
      tone.connect(volume).connect(audio.destination);
      tone.start(start);
      tone.stop(start + NOTE_LENGTH_S);
    }
    await new Promise((passed) => setTimeout(passed, QUIET_FOR_MS));
    await audio.close();
  };
  // A page at an address that is not secure has no locks.
  if (!isSecureContext) return play();
  await navigator.locks.request("tau.notifications.chime", { ifAvailable: true }, (lock) => lock && play());
}
