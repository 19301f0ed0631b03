import { screenControlMachine } from "../../kits/computer-use/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const isOpen = ({ latest }: Step) => latest("on opened", "on closed") === "on opened";

export default {
  machine: screenControlMachine,
  resources: ["agentControl", "userControl"],
  events: () => ["opened", "closed", "take-over", "hand-back", "looked", "turn-stopped"].map((type) => ({ type })),
  shows: (snapshot) => ({ mustLook: snapshot.matches({ agent: "outdated" }) }),
  invariants: {
    "either the agent or the user controls an open screen, and nobody a closed one": (step) =>
      Number(step.has("agentControl")) + Number(step.has("userControl")) === Number(isOpen(step)),
    "the user gets control by taking over from the agent, and in no other way": ({ on, had, did }) =>
      did("userControl") === (on("take-over") && had("agentControl")),
    "the user keeps control until they hand it back or the screen closes": ({ on, had, has }) =>
      implies(had("userControl"), has("userControl") === !on("hand-back", "closed")),
    "the agent's action is cut short only by a take-over or a close": ({ on, did }) =>
      implies(did("agentControl released"), on("take-over", "closed")),
    "the agent must look again exactly from a hand-back until its next screenshot": ({
      shown,
      wasShown,
      on,
      had,
      has,
    }) =>
      shown.mustLook ===
      (has("agentControl") && (had("userControl") || (wasShown?.mustLook === true && !on("looked")))),
    "stopping the turn closes the screen, unless the user is working on it": ({ on, had, did }) =>
      did("close") === (on("turn-stopped") && !had("userControl")),
  },
  alwaysReachable: {
    "the user can always get control": (now) => now.matches("user"),
    "the agent can always act again": (now) => now.matches({ agent: "informed" }),
  },
} satisfies Model;
