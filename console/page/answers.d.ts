// What the console's server answers, by request. Times are in milliseconds since 1970.
type Place = [x: number, y: number, z: number];
type Bounds = [x0: number, z0: number, x1: number, z1: number];
type Arguments = Record<string, string | number | null | undefined>;

interface Stack { id: string; quantity: number; path?: string }
interface Session { name: string; role: string; target: string[] }
interface Moment { revision: number; time: number | null }
interface World {
  name: string; game: string; imported: boolean; incomplete: boolean; forkedFrom: string;
  minY: number; maxY: number;
}
interface Land {
  revision: number; edition: string; columns: number; bounds: Bounds | null; northUp: boolean;
  seaLevel: number; changed: Bounds[] | null;
}
interface Point extends Moment {
  name: string; kind: 'import' | 'job' | 'snapshot'; author: string; partial: boolean;
}
interface Timeline { from: number; to: number; points: Point[]; activity: number[] }
interface Commit extends Moment {
  before: number; author: string; event: string; changes: number; place: Place | null;
}
interface Cell {
  place: Place; block: string; fluid: string; details: [string, string][]; data?: string;
  items?: Stack[]; near: { name: string; place: Place }[];
}
interface CellChange extends Moment {
  author: string; block: string; fluid: string; items: Stack[]; unread: string; oldest: boolean;
}
interface PlayerId { group: string; player: string; name: string }
interface Player extends PlayerId { world: string; place: Place | null; here?: boolean; items?: Stack[] }
interface Holder extends Partial<PlayerId> { kind: string; name: string; place: Place | null; quantity: number }
interface RollbackReport {
  changes: number; counts: Stack[]; items: Stack[]; notes: string[]; leftOut: string[];
  leftOutCount: number; cancelled: boolean; before: number | null;
}
interface Outcome {
  task: string; place: string; failure: string; leftOut: string; time: number; succeeded: number | null;
}
interface Job {
  id: string; kind: string; state: string; author: string; time: number; seen: number; total: number;
  changes: number; leftOut: number;
}
interface Health {
  bytes: number; outcomes: Outcome[] | null; historyBytes: number; pinnedBytes: number;
  historySeconds: number; jobs: Job[]; leases: { holder: string; claims: number }[];
}

interface Answers {
  'GET session': Session;
  'POST session': Session;
  'DELETE session': {};
  'GET worlds': { worlds: World[] };
  'GET land': Land;
  'GET claims': { whole: string[]; areas: { holder: string; bounds: Bounds }[]; more: boolean };
  'POST fork': {};
  'GET moment': Moment;
  'GET timeline': Timeline;
  'GET commits': { commits: Commit[]; next: number };
  'POST snapshot': {};
  'DELETE snapshot': {};
  'GET cell': { cell: Cell | null };
  'GET blame': { changes: CellChange[]; next: number };
  'GET players': { players: Player[]; total: number };
  'GET player': { player: Player | null };
  'GET blocks': {
    places: { name: string; place: Place }[]; totals: Stack[]; unread: string[]; searched: number;
    revision: number; next: string;
  };
  'GET items': { holders: Holder[]; count: number; totals: Stack[]; unread: string[] };
  'GET filed-items': Answers['GET items'];
  'POST rollback': { id: string };
  'GET rollback': { seen?: number; total?: number; report?: RollbackReport };
  'GET health': Health;
}
