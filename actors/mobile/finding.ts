// The two ways to find a host without typing: its QR code and Bonjour.
import { Capacitor } from "@capacitor/core";
import { ZeroConf } from "capacitor-zeroconf";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { listNearby, type NearbyHost, nearbyHostIn } from "../../machines/mobile/hosts.ts";

/** The scanner's error codes. */
const CANCELLED = "OS-PLUG-BARC-0006";
const NO_CAMERA_ACCESS = "OS-PLUG-BARC-0007";

/** Without an address family, Android starts a responder for each of its IPv6 addresses too. */
const SERVICE = { type: "_tau._tcp.", domain: "local.", addressFamily: "ipv4" };

/** Returns `null` if the user closes the camera. */
export async function scanCode(): Promise<string | null> {
  // The plugin's script brings a whole scanner for browsers.
  const { CapacitorBarcodeScanner, CapacitorBarcodeScannerTypeHint } = await import("@capacitor/barcode-scanner");
  try {
    return (await CapacitorBarcodeScanner.scanBarcode({ hint: CapacitorBarcodeScannerTypeHint.QR_CODE })).ScanResult;
  } catch (error) {
    const { code } = error as { code?: string };
    if (code === CANCELLED) return null;
    if (code !== NO_CAMERA_ACCESS) throw error;
    throw new Error("Tau may not use the camera. Allow that in the system's settings, or paste the pairing link.", {
      cause: error,
    });
  }
}

/** Reports the hosts on the local network whenever they change, or `undefined` if it cannot be searched. */
export function browseNearby(report: (hosts: NearbyHost[] | undefined) => void): () => void {
  const found = new Map<string, NearbyHost>();
  ZeroConf.watch(SERVICE, (result, error?: unknown) => {
    if (error) return report(undefined);
    // Android first calls back with nothing.
    if (!result?.service) return;
    const host = result.action === "resolved" ? nearbyHostIn(result.service) : undefined;
    if (host) found.set(result.service.name, host);
    else if (result.action === "removed") found.delete(result.service.name);
    report(listNearby(found.values()));
  }).catch(() => report(undefined));
  // After a mere `unwatch`, Android would ignore the next `watch`. On iOS, the plugin has no `close`.
  const stop = (): Promise<void> => (Capacitor.getPlatform() === "ios" ? ZeroConf.unwatch(SERVICE) : ZeroConf.close());
  return () => void stop().catch(logInPage("The search for hosts could not be stopped"));
}
