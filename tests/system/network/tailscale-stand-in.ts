// Tailscale needs its control server, so this prints what its program would. Like the Mac app's, it needs a variable.
import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sandbox } from "../../support/sandbox.ts";

export const TAILNET_NAME = "desk.tail1234.ts.net";

/** Call it before the host starts. */
export function standInForTailscale(box: Sandbox) {
  const [program, state] = [join(box.root, "bin/tailscale"), join(box.root, "tailscale")];
  box.write(
    program,
    `#!/bin/sh\n[ "$TAILSCALE_BE_CLI" = 1 ] || exec echo The GUI failed to start\nexec cat "${state}/$*"\n`,
  );
  chmodSync(program, 0o755);
  box.write(join(box.home, ".profile"), `PATH="${dirname(program)}:${dirname(process.execPath)}:$PATH"\n`);
  box.write(join(state, "status --json --peers=false"), { Self: { DNSName: `${TAILNET_NAME}.` } });
  const serveStatus = (text: string | object) => box.write(join(state, "serve status --json"), text);
  serveStatus({});
  return {
    serve: (port: number) =>
      serveStatus({
        TCP: { 443: { HTTPS: true } },
        Web: { [`${TAILNET_NAME}:443`]: { Handlers: { "/": { Proxy: `http://127.0.0.1:${port}` } } } },
      }),
    stopAnswering: () => serveStatus(""),
    reset: () => serveStatus({}),
  };
}
