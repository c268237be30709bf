/** What the demo tells a node. A node stops when its channel closes. */
export type Order = "resign" | "census";

/** What a node tells the demo. */
export type Notice =
  | { readonly type: "ready" }
  | { readonly type: "elected"; readonly term: number }
  | { readonly type: "resigned" }
  /** The kind of each thing that the node holds for a term. */
  | { readonly type: "census"; readonly kinds: readonly string[] };
