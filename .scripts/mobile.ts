// `npm run mobile -- [page] [android] [ios]`: builds the mobile app's page, and generates or updates native projects.
import { buildMobilePage } from "./mobile-page.ts";
import { generateProjects, PLATFORMS } from "./mobile-projects.ts";

const asked = process.argv.slice(2);
const unknown = asked.find((name) => name !== "page" && !Object.hasOwn(PLATFORMS, name));
if (unknown !== undefined) {
  console.error(`"${unknown}" is not something to build. Choose from page, android and ios, or name none for all.`);
  process.exit(2);
}
await buildMobilePage();
const platforms = Object.entries(PLATFORMS).filter(([name]) => asked.length === 0 || asked.includes(name));
if (platforms.length > 0) generateProjects(platforms);
