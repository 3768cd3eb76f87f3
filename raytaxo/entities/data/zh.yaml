# A term with one of the `endings` is a member of each concept in `gives` that you have listed.
# Only a term's longest ending counts, so `gives: []` makes an exception.
# A rule with a precision under 0.9 (the default is 0.95) yields if the classifier rejects the pair.
# These precisions are judgements, not measurements.
format_version: 1

rules:
  - endings: 病 炎 症 癌 瘤 疝 疹 癣 疮 综合征 综合症 疾患 感染 中毒 畸形 骨折 脱位 损伤 衰竭 梗死
      梗塞 溃疡 囊肿 脓肿 结石 结核 贫血 硬化 息肉 栓塞
    gives: 疾病 病 病症 疾患
  - endings: 障碍 狭窄 闭锁 瘘 伤 破裂 缺损 坏死 梗阻 不全 病变 损害 血肿 妊娠 脱垂
    gives: 疾病 病 病症 疾患
    precision: 0.7
  - endings: 痛 疼 痒 麻木 乏力 无力 不适 肿胀 肿大 眩晕 头晕 发热 咳嗽 呕吐 抽搐 震颤 痉挛 体征
    gives: 症状 临床表现 临床症状
  - endings: 征 感 困难 减退 消失 增多 减少 增高 升高 降低 低下 下降 异常 水肿 出血 充血 苍白 胀 音 尿
      痰 汗 斑 肿块 麻痹 失禁 发黄 味 僵硬 受限 增大 步态 面容
    gives: 症状 临床表现 临床症状
    precision: 0.7
  - endings: 菌 菌属 菌科 芽孢杆菌 支原体 衣原体 螺旋体 立克次体 立克次氏体
    gives: 细菌 微生物 生物
  - endings: 霉 霉菌 真菌 酵母 酵母菌 念珠菌 癣菌 隐球菌
    gives: 真菌 微生物 生物
  - endings: 链霉菌
    gives: 细菌 微生物 生物
  - endings: 病毒 病毒属 病毒科 噬菌体
    gives: 病毒 微生物 生物
  - endings: 药 胶囊 注射液 注射剂 口服液 口服溶液 软膏 乳膏 眼膏 滴眼液 滴丸 糖浆 合剂 冲剂 栓剂 片剂
      分散片 缓释片 肠溶片 咀嚼片 含片 泡腾片 混悬液 混悬剂 气雾剂 喷雾剂 搽剂 酊 疫苗 霉素 西林 沙星
      西泮 洛尔 地平 普利 沙坦 他汀 拉唑 康唑 替尼 单抗 卡因 替丁 噻嗪 洛韦 夫定
    gives: 药物 药品 药 药剂
  - endings: 片 丸 散 膏 丹 颗粒 栓 剂 贴 露 凝胶 溶液
    gives: 药物 药品 药 药剂
    precision: 0.7
  - endings: 检查 试验 测定 检测 检验 造影 扫描 活检 计数 镜检 涂片 培养 心电图 脑电图 肌电图 超声 显像
    gives: 检查 检查项目 医学检查 检验 检验项目 检查科目
    precision: 0.85
  - endings: 抗体 抗原 比值 指数 含量 浓度 活性 分压 定量 定性 分析 常规
    gives: 检查项目 检验项目 检查科目
    precision: 0.6
  - endings: 内科 外科 儿科 妇科 产科 眼科 骨科 男科 皮肤科 口腔科 耳鼻喉科 急诊科 精神科 病科
    gives: 科室 医院科室 专科 医学专科
  - endings: 科
    gives: 科室 医院科室 专科 医学专科
    precision: 0.7
  - endings: 切除术 移植术 成形术 吻合术 修补术 置换术
    gives: 手术 治疗方法 疗法
  - endings: 医院 卫生院 诊所
    gives: 医院 医疗机构 机构 组织机构
  - endings: 大学 学院
    gives: 大学 高校 学校 教育机构 机构 组织机构
  - endings: 中学 小学
    gives: 学校 教育机构 机构 组织机构
  - endings: 公司 集团 银行
    gives: 公司 企业 机构 组织机构
  - endings: 省 市 县 自治区 自治州
    gives: 行政区 行政区划 地点 地区
    precision: 0.8
  - endings: 毛病 弊病 语病 诟病 治病 看病 消炎 杀菌 抗菌 灭菌 无菌 抗病毒 抗癌 止痛 镇痛 炸药 火药
      弹药 山药 芍药 电脑病毒 计算机病毒 照片 相片 芯片 影片 唱片 名片 卡片 超市 股市
    gives: []

kinds:
  - 疾病 病 病症 疾患
  - 症状 临床表现
  - 细菌
  - 真菌
  - 病毒
  - 药物 药品 药 药剂
  - 检查 检查项目 检验 检验项目 检查科目
  - 科室 专科
  - 手术
  - 学校 大学 高校 公司 企业 医院
  - 人物 人
  - 动物
