// What a kit needs to run work on a remote host. It needs the permissions `machines`, `files` and `subprocess`.
export { BlobStore, deviceOf } from "./blob-store.ts";
export { upload } from "./blobs.ts";
export { chooseMachine } from "./choice.ts";
export { RemoteFolder } from "./folder.ts";
