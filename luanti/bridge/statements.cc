#include "luanti/bridge/statements.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

struct KnownSql {
  Statement statement;
  std::string_view name;
  std::string_view sql;
};

constexpr auto kKnownSql = std::to_array<KnownSql>({
    {Statement::kBegin, "", "BEGIN"},
    {Statement::kCommit, "", "COMMIT"},
    {Statement::kRollback, "", "ROLLBACK"},
    {Statement::kFindTable, "", "SELECT relname FROM pg_class WHERE relname='blocks'"},
    {Statement::kCreateTable, "",
     "CREATE TABLE blocks (posX INT NOT NULL, posY INT NOT NULL, posZ INT NOT NULL, data BYTEA, "
     "PRIMARY KEY (posX, posY, posZ))"},
    {Statement::kCreateTable, "",
     "CREATE TABLE blocks (posX smallint NOT NULL, posY smallint NOT NULL, posZ smallint NOT NULL, "
     "data BYTEA, PRIMARY KEY (posX, posY, posZ))"},
    {Statement::kRead, "read_block",
     "SELECT data FROM blocks WHERE posX = $1::int4 AND posY = $2::int4 AND posZ = $3::int4"},
    {Statement::kWrite, "write_block",
     "INSERT INTO blocks (posX, posY, posZ, data) VALUES ($1::int4, $2::int4, $3::int4, $4::bytea) "
     "ON CONFLICT ON CONSTRAINT blocks_pkey DO UPDATE SET data = $4::bytea"},
    {Statement::kDelete, "delete_block",
     "DELETE FROM blocks WHERE posX = $1::int4 AND posY = $2::int4 AND posZ = $3::int4"},
    {Statement::kList, "list_all_loadable_blocks", "SELECT posX, posY, posZ FROM blocks"},
});

std::string Squeezed(std::string_view sql) {
  std::string text(sql);
  std::erase_if(text, absl::ascii_isspace);
  absl::AsciiStrToLower(&text);
  if (text.ends_with(';')) text.pop_back();
  return text;
}

}  // namespace

absl::StatusOr<Statement> StatementOf(std::string_view sql) {
  const std::string text = Squeezed(sql);
  for (const KnownSql& known : kKnownSql) {
    if (Squeezed(known.sql) == text) return known.statement;
  }
  return Unimplemented(
      "this is no SQL server, and answers only the statements of Luanti's map; players, accounts "
      "and mods' storage need another backend, such as sqlite3. Refused: {}",
      Printable(sql.substr(0, 100)));
}

std::optional<Statement> StatementNamed(std::string_view name) {
  const auto* known = std::ranges::find(kKnownSql, name, &KnownSql::name);
  return name.empty() || known == kKnownSql.end() ? std::nullopt : std::optional(known->statement);
}

}  // namespace worldkeep::luanti
