import { Socket } from "node:net";
import { streamChannel } from "../../transports/stream.ts";
import { serveNotebook } from "./notebook.ts";

serveNotebook(streamChannel(new Socket({ fd: 3 })));
