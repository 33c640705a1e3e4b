import { defineConfig } from "vite";

export default defineConfig({
  // One bundle, served from this machine: its size on the wire does not matter.
  build: {
    target: "esnext",
    cssTarget: "chrome123",
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.txt" },
  },
});
