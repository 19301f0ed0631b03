// For other kits' views that let the user choose a model where there is no composer.
export { ModelMenu, nameOf } from "./model-menu.tsx";
