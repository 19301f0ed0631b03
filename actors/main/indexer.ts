import { type MessagePort, workerData } from "node:worker_threads";
import { type IndexerSetup, serveIndexer } from "../indexer/serve.ts";

const { setup, port } = workerData as { setup: IndexerSetup; port: MessagePort };
serveIndexer(setup, port);
