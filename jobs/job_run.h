// Carries out a job: walks its scope, has its task decide on each object, and commits the changes
// in batches, each with how far the job has come.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "compare/scope_walk.h"
#include "records/record_store.h"

namespace worldkeep {

struct JobChange {
  Write write;  // the run sets its address and its revision
  Counts counts{};
  // What the job could not account for in making it. It is listed with what is left out.
  std::string caveat{};
};

struct JobTask {
  // What the objects are compared with, if anything.
  RecordReader* source = nullptr;
  // Whether no game may have any of the scope meanwhile. Otherwise what a game has is left out.
  bool claims_scope = false;
  // Runs once the claims are held, and the job's `before` is known.
  std::function<absl::Status(Job&)> prepare = [](Job&) { return absl::OkStatus(); };
  // Whether an object is worth loading.
  std::function<bool(const ListedPair&)> wants = &ListedPair::is_there;
  // None: it stays as it is. After a failure it is left out and listed.
  std::function<absl::StatusOr<std::optional<JobChange>>(
      const ListedPair&, const StoredObject& then, const StoredObject& now)>
      decide{};
};

struct RunOptions {
  bool dry_run = false;
  std::stop_token stop{};
  std::function<void(const Job&)> progress = [](const Job&) {};
};

// `job` has an id, an order, an author, and its worlds and groups. Worlds that only the source has
// are made. If that job, or one with the same order, is unfinished, this resumes it. A job that
// fails stays unfinished, unless it had changed nothing.
absl::StatusOr<Job> RunJob(RecordStore& store, Job job, const JobTask& task,
                           const RunOptions& options);

// For a task that changes documents. `change` returns what to count.
using DocumentChange = std::function<absl::StatusOr<Counts>(const Address&, Document&)>;
JobTask ChangingDocuments(DocumentChange change);

}  // namespace worldkeep
