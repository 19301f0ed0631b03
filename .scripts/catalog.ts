// `npm run catalog`: makes a key, and checks, signs and verifies a model catalog. See docs/model-catalog.md.
import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { MAX_BYTES, type SignedCatalog, TOO_LARGE } from "../kits/model-catalog/format.ts";
import { publicKeyOf, signatureOf } from "../kits/model-catalog/signature.ts";
import { messageOf } from "../machines/protocol/refusal.ts";
import { counted } from "../machines/words.ts";
import { fetchPublished } from "./catalog-published.ts";
import { readSource } from "./catalog-source.ts";

const KEY_VARIABLE = "TAU_CATALOG_SIGNING_KEY";

function keygen(path: string): void {
  if (existsSync(path)) throw new Error(`${path} exists already, and a key is never overwritten.`);
  const { privateKey } = generateKeyPairSync("ed25519");
  writeFileSync(path, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600, flag: "wx" });
  console.error(`The private key is in ${path}. Keep it out of any repository. Hosts need this public key:`);
  console.log(publicKeyOf(privateKey));
}

function readKey(path: string | undefined): KeyObject {
  const pem = path === undefined ? process.env[KEY_VARIABLE] : new TextDecoder().decode(readFileSync(path));
  if (!pem && path === undefined) throw new Error(`Give the private key with --key, or its text in ${KEY_VARIABLE}.`);
  const wrong = `${path ?? KEY_VARIABLE} is not an Ed25519 private key without a passphrase. \`keygen\` makes one.`;
  try {
    const key = createPrivateKey(pem ?? "");
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch (cause) {
    throw new Error(wrong, { cause });
  }
  throw new Error(wrong);
}

/** No refusal, since a host may have the model from Pi's online catalog or from an extension. */
async function nameUnknownLikes({ models }: SignedCatalog): Promise<void> {
  const { ModelRuntime } = await import("@earendil-works/pi-coding-agent");
  using scratch = mkdtempDisposableSync(join(tmpdir(), "tau-catalog-"));
  const authPath = join(scratch.path, "auth.json");
  const shipped = await ModelRuntime.create({ authPath, modelsPath: null, refreshOnCreate: false });
  for (const { provider, id, like } of models)
    if (!shipped.getModel(provider, like))
      console.error(`Pi ships no ${provider}/${like}. A host without that model passes over ${id}.`);
}

function build(source: string): { catalog: SignedCatalog; built: Buffer } {
  const catalog = readSource(new TextDecoder().decode(readFileSync(source)), source);
  const built = Buffer.from(`${JSON.stringify(catalog)}\n`);
  if (built.length > MAX_BYTES) throw new Error(`Hosts would refuse this catalog. ${TOO_LARGE}`);
  return { catalog, built };
}

const summaryOf = ({ revision, models }: SignedCatalog): string =>
  `revision ${revision}, with ${counted(models.length, "model")}`;

async function check(source: string): Promise<void> {
  const { catalog } = build(source);
  await nameUnknownLikes(catalog);
  console.log(`${source} is sound: ${summaryOf(catalog)}.`);
}

async function sign(source: string, options: { key?: string; out: string; published?: string }): Promise<void> {
  const { catalog, built } = build(source);
  const key = readKey(options.key);
  const refuseUnlessAfter = (before: SignedCatalog | undefined, place: string): void => {
    if (before && catalog.revision <= before.revision && JSON.stringify(catalog) !== JSON.stringify(before))
      throw new Error(`${place} is at revision ${before.revision}. Raise "revision" in ${source} above that.`);
  };
  const target = join(options.out, "models.json");
  if (existsSync(target)) {
    if (realpathSync(target) === realpathSync(source))
      throw new Error(`That would overwrite ${source}. Give --out another folder.`);
    if (!existsSync(`${target}.sig`))
      throw new Error(`${target} is there already, and is no signed catalog. Give --out another folder.`);
    refuseUnlessAfter(JSON.parse(readFileSync(target, "utf8")) as SignedCatalog, target);
  }
  if (options.published !== undefined)
    refuseUnlessAfter(await fetchPublished(options.published, publicKeyOf(key)), options.published);
  await nameUnknownLikes(catalog);
  mkdirSync(options.out, { recursive: true });
  writeFileSync(target, built);
  writeFileSync(`${target}.sig`, signatureOf(built, key));
  console.log(`Signed revision ${catalog.revision} for the key ${publicKeyOf(key)}. Publish ${target} and its .sig.`);
}

async function verify(address: string, key: string): Promise<void> {
  const catalog = await fetchPublished(address, key);
  if (!catalog) throw new Error(`There is no file at ${address}.`);
  console.log(`Hosts take it: ${summaryOf(catalog)}.`);
}

// npm runs a script in the checkout, but paths are meant from where it was called.
process.chdir(process.env.INIT_CWD ?? ".");
program.name("npm run catalog --");
program
  .command("keygen")
  .description("write a new private key, and print its public key")
  .argument("<file>", "where the private key goes")
  .action(keygen);
program
  .command("check")
  .description("name the faults of a source file, with no key")
  .argument("<source>", "the catalog as JSON, which may have comments")
  .action(check);
program
  .command("sign")
  .description("check a source file, and write models.json and models.json.sig")
  .argument("<source>", "the catalog as JSON, which may have comments")
  .option("--key <file>", `the private key, unless ${KEY_VARIABLE} holds it`)
  .requiredOption("--out <folder>", "where the two files go")
  .option("--published <address>", "refuse unless the catalog there has the same key and an earlier revision")
  .action(sign);
program
  .command("verify")
  .description("fetch a published catalog as a host does")
  .argument("<address>", "that of its models.json")
  .argument("<key>", "the public key")
  .action(verify);
try {
  await program.parseAsync();
} catch (error) {
  program.error(messageOf(error));
}
