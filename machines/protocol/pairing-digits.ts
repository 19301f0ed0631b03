// The six digits of a pairing. The host commits to its nonce before it gets the device's, and shows the request when it
// reveals that nonce. So a relay gets one blind guess on each side, and the user sees each guess.

export const REQUEST_LIFETIME_MS = 120_000;
/** The deadline for the steps that need no input from a person. */
export const EXCHANGE_DEADLINE_MS = 10_000;

async function sha256(...parts: string[]): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(parts))));
}

function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function newNonce(): string {
  return hex(crypto.getRandomValues(new Uint8Array(32)));
}

export async function commitmentTo(nonce: string): Promise<string> {
  return hex(await sha256("tau pairing commitment", nonce));
}

/** `pin` is the host key's pin as this side knows it. It is absent if the device cannot see keys. */
export async function digitsOf(hostNonce: string, deviceNonce: string, pin = ""): Promise<string> {
  const hash = await sha256("tau pairing digits", hostNonce, deviceNonce, pin);
  return String(new DataView(hash.buffer).getBigUint64(0) % 1_000_000n).padStart(6, "0");
}

export function spaced(digits: string): string {
  return `${digits.slice(0, 3)} ${digits.slice(3)}`;
}
