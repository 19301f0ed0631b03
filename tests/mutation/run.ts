// npm run mutate -- [machine…], or npm run mutate -- effects [area…]
await import(process.argv[2] === "effects" ? "./effects.ts" : "../models/mutate.ts");
