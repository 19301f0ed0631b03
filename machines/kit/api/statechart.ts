export { action, createActorWith, type EffectsOf, required, resource, stopTree, task } from "../../effects.ts";
