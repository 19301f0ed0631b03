export { removeIn, setIn } from "../../host/config/json-edit.ts";
export { editJson as edit, editPiJson as editPiFile, readJson as read } from "../../host/config/json-file.ts";
