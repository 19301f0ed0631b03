import { serveDrawings } from "./drawing-worker.ts";
import { typeset } from "./typeset.ts";

serveDrawings(typeset);
