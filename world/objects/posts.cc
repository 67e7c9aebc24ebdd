#include "world/objects/posts.h"

#include "records/packing.h"
#include "records/record_documents.h"

namespace worldkeep {
namespace {

struct PostForm {
  std::optional<Document> holder;
  bool is_player = false;
  int64_t saved = 0;
};

const Codec<PostForm>& PostCodec() {
  static const auto* const kCodec =
      new Codec<PostForm>(BuilderCodec<PostForm>()
                              .Field("Holder", &PostForm::holder)
                              .Field("Player", &PostForm::is_player, OmitDefault())
                              .Field("Saved", &PostForm::saved, OmitDefault()));
  return *kCodec;
}

absl::StatusOr<PostContent> UnpackPost(const detail::AnyRegistry& registry,
                                       const std::string& payload) {
  WK_ASSIGN_OR_RETURN(Document document, FromCapnp(payload, VoxelPacker()));
  WK_ASSIGN_OR_RETURN(PostForm form, PostCodec().Decode(std::move(document)));
  PostContent content{std::nullopt, form.is_player, form.saved};
  if (form.holder)
    WK_RETURN_IF_ERROR(content.holder.emplace().Decode(registry, *std::move(form.holder)));
  return content;
}

}  // namespace

Topics PackPosts(const std::vector<DecodedPost>& posts) {
  Topics topics;
  for (const auto& [topic, key, content, by] : posts) {
    Post& post = topics[topic].emplace_back(Post{key, {}});
    if (!content) continue;
    PostForm form{std::nullopt, content->is_player, content->saved};
    if (content->holder) form.holder = content->holder->Encode();
    post.payload = ToCapnp(*PostCodec().Encode(form).As<Document>(), VoxelPacker()).value_or("");
  }
  return topics;
}

std::vector<DecodedPost> UnpackPosts(const Schema& schema, const Topics& topics) {
  std::vector<DecodedPost> posts;
  for (const auto& [topic, its] : topics) {
    for (const auto& [key, payload, by] : its) {
      const detail::AnyRegistry& registry = topic.is_resource() ? schema.resources().any()
                                            : key == kBodyKey   ? schema.chunks().any()
                                                                : schema.entities().any();
      if (payload.empty()) {
        posts.push_back({topic, key, std::nullopt, by});
      } else if (absl::StatusOr<PostContent> content = UnpackPost(registry, payload);
                 content.ok()) {
        posts.push_back({topic, key, *std::move(content), by});
      }
    }
  }
  return posts;
}

}  // namespace worldkeep
