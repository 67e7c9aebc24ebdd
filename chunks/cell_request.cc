#include "chunks/cell_request.h"

#include "chunks/block_change.h"
#include "chunks/model_form.h"
#include "util/errors.h"

namespace worldkeep {

absl::Status CellRequest::Check() const {
  if (edit.block) WK_RETURN_IF_ERROR(CheckCellName(*edit.block));
  if (edit.fluid) WK_RETURN_IF_ERROR(CheckFluid(*edit.fluid));
  if (edit.block_entity && !IsHolder(*edit.block_entity))
    return Invalid("the block entity is not a holder");
  return CheckRotation(edit.rotation.value_or(0));
}

Codec<CellRequest> CellRequest::MakeCodec() {
  const Codec<BlockPos> position = BuilderCodec<BlockPos>()
                                       .Field("X", &BlockPos::x)
                                       .Field("Y", &BlockPos::y)
                                       .Field("Z", &BlockPos::z);
  const Codec<Fluid> fluid =
      BuilderCodec<Fluid>().Field("Name", &Fluid::name).Field("Level", &Fluid::level);
  const Codec<CellEdit> edit = BuilderCodec<CellEdit>()
                                   .Field("Position", &CellEdit::position, position, Required())
                                   .Field("Block", &CellEdit::block)
                                   .Field("Rotation", &CellEdit::rotation)
                                   .Field("Fluid", &CellEdit::fluid, OptionalOf(fluid))
                                   .Field("Ticking", &CellEdit::ticking)
                                   .Field("BlockEntity", &CellEdit::block_entity);
  return BuilderCodec<CellRequest>()
      .Field("Edit", &CellRequest::edit, edit, Required())
      .Field("Filler", &CellRequest::filler)
      .Field("Removes", &CellRequest::removes)
      .Validate(std::mem_fn(&CellRequest::Check));
}

}  // namespace worldkeep
