import { defineConfig } from "vitest/config";

// Apart from the rest, because these need a registry and a commit.
export default defineConfig({
  test: { include: ["test/install/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});
