export interface Area {
  /** The files that Stryker changes. */
  readonly code: readonly string[];
  /** The tests that may object. All of them are part of `npm test`. */
  readonly tests: readonly string[];
}

export const AREAS: Readonly<Record<string, Area>> = {
  link: {
    code: ["transports/*.ts"],
    tests: ["tests/units/link/{packets,requester,responder,relay}.test.ts", "tests/contracts/channel.test.ts"],
  },
  store: {
    code: ["actors/host/store/{ledger,thread-table,transcripts,receipts,job-table}.ts"],
    tests: ["tests/units/store/*.test.ts"],
  },
  jobs: { code: ["actors/host/jobs/*.ts"], tests: ["tests/units/jobs/*.test.ts"] },
  threads: { code: ["actors/host/thread/*.ts", "actors/host/run-slots.ts"], tests: ["tests/units/threads/*.test.ts"] },
};
