import { buildRelease } from "./build-release.ts";
import { RELEASES } from "./releases.ts";

/** Builds the releases before any test starts, so that no build competes with a lease for CPU. */
export default function setUp(): void {
  for (const release of RELEASES) buildRelease(release);
}
