interface GraphNode<Id> {
  readonly id: Id;
  link?: GraphNode<Id>;
  /** The same as `link`, except on one member of each loop. So parents form a forest. */
  parent?: GraphNode<Id>;
  /** The walks that start in the node's subtree. */
  weight: number;
}

/** A first-link graph that keeps every node's traffic up to date. Each change takes time in the length of one path. */
export class DynamicGraph<Id> {
  private readonly nodes = new Map<Id, GraphNode<Id>>();
  private touched = new Set<Id>();

  /** With null, walks end at the node. */
  setLink(id: Id, to: Id | null): void {
    const [node, link] = [this.getNode(id), to === null ? undefined : this.getNode(to)];
    if (node.link === link) return;
    const root = findRoot(node);
    this.addWeight(node.parent ?? node, node.parent ? -node.weight : 0);
    node.parent = undefined;
    node.link = link;
    // If the node was on a loop, the loop's root can have a parent now.
    if (root !== node) this.attach(root);
    this.attach(node);
  }

  /** Adds walks that start at a node. `count` may be negative. */
  addWalks(id: Id, count: number): void {
    this.addWeight(this.getNode(id), count);
  }

  /** The number of walks that pass through a node. */
  getTraffic(id: Id): number {
    const node = this.getNode(id);
    const root = findRoot(node);
    return listLoop(root).includes(node) ? root.weight : node.weight;
  }

  /** The last node of a walk from `id`, or a member of the loop that it ends in. */
  getEnd(id: Id): Id {
    return findRoot(this.getNode(id)).id;
  }

  /** The members of the loop that a node is on, starting with it. Null if it is on none. */
  getLoop(id: Id): Id[] | null {
    const members = listLoop(findRoot(this.getNode(id))).map((member) => member.id);
    const index = members.indexOf(id);
    return index < 0 ? null : [...members.slice(index), ...members.slice(0, index)];
  }

  /** Returns the nodes whose traffic may have changed since the last call. */
  takeTouched(): Set<Id> {
    const { touched } = this;
    this.touched = new Set();
    return touched;
  }

  private getNode(id: Id): GraphNode<Id> {
    return this.nodes.getOrInsertComputed(id, () => ({ id, weight: 0, link: undefined, parent: undefined }));
  }

  private attach(root: GraphNode<Id>): void {
    if (!root.link) return;
    if (findRoot(root.link) !== root) root.parent = root.link;
    this.addWeight(root.parent ?? root, root.parent ? root.weight : 0);
  }

  /** Adds to a node and its ancestors. The members of a loop share their traffic, so all of them are touched. */
  private addWeight(node: GraphNode<Id>, weight: number): void {
    for (let ancestor: GraphNode<Id> | undefined = node; ancestor; ancestor = ancestor.parent) {
      ancestor.weight += weight;
      this.touched.add(ancestor.id);
      if (!ancestor.parent) for (const { id } of listLoop(ancestor)) this.touched.add(id);
    }
  }
}

function findRoot<Id>(node: GraphNode<Id>): GraphNode<Id> {
  let root = node;
  while (root.parent) root = root.parent;
  return root;
}

/** The loop that a root's link closes, in the order of its links. Empty if the root has no link. */
function listLoop<Id>(root: GraphNode<Id>): GraphNode<Id>[] {
  const members = [];
  for (let member = root.link; member; member = member.parent) members.push(member);
  return members;
}
