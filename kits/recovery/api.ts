// What another kit's view needs to let the user choose among files that are to be put back.
export { FileChoices } from "./file-choices.tsx";
